"""A my.cnf as a MySQL 5.7 replica in production might have it."""

PASSWORDS = ("client-s3cret", "report-s3cret", "sst-s3cret", "comment-s3cret", "ldap-s3cret")

_MAIN = """\
# Managed by hand. The old password was comment-s3cret.
[client]
user = backup
password = "client-s3cret"

[mysqld_safe]
nice = 0
{malloc_lib}

[mysqld]
user            = mysql
pid-file        = {outside}/mysqld.pid
socket          = {outside}/mysqld.sock
port            = 3306
bind-address    = 0.0.0.0
basedir         = /usr
datadir         = {outside}/data
tmpdir          = {outside}
log-error       = {outside}/error.log
init-file       = {outside}/init.sql
init_connect    = 'SET NAMES utf8mb4'
skip-external-locking
default-time-zone = Europe/Berlin
super_read_only = 1

server-id       = 12
log_bin         = {outside}/mysql-bin
relay-log       = {outside}/relay-bin
sync_binlog     = 0   # the source has the durable copy
expire_logs_days = 7
report-host     = db2.example
report-password = report-s3cret
wsrep_sst_auth  = sst:sst-s3cret
wsrep_cluster_address = gcomm://db1.example
authentication_ldap_simple_bind_root_pwd = ldap-s3cret
plugin-load-add = group_replication.so

slow_query_log  = 1
slow_query_log_file = {outside}/slow.log
general_log     = 0
long_query_time = 2
max_connections = 100
max_connections = 300
query_cache_size = 0
query_cache_type = 0
sql_mode = "STRICT_TRANS_TABLES,NO_AUTO_CREATE_USER"
loose-no-such-option = 1
optimizer_switch = "index_merge=off,mrr=off"
optimizer_switch = index_merge=on

[mysqld-5.7]
sort_buffer_size = 512K
[mysqld-8.4]
sort_buffer_size = 1M
[mariadb-10.11]
sort_buffer_size = 4M
[mariadb-11.8]
sort_buffer_size = 4M

!includedir /etc/mysql/conf.d/
"""
_INNODB = """\
[server]
innodb_buffer_pool_size = 256M
innodb_file_format = Barracuda
innodb_log_group_home_dir = {outside}
innodb_undo_directory = {outside}
innodb_flush_log_at_trx_commit = 2
"""


def write_production(folder, outside="/srv/mysql", malloc_lib=None):
    """`outside` is where the file keeps everything."""
    (folder / "conf.d").mkdir(parents=True)
    (folder / "conf.d/innodb.cnf").write_text(_INNODB.format(outside=outside))
    line = f"malloc-lib = {malloc_lib}" if malloc_lib else ""
    (folder / "prod.cnf").write_text(_MAIN.format(outside=outside, malloc_lib=line))
    return folder / "prod.cnf"


def line_of(file, start):
    return next(n for n, line in enumerate(file.read_text().splitlines(), 1) if line.startswith(start))
