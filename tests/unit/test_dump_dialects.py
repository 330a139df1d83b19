"""Dumps as other tools write them."""

import io

import pytest

from benchlab.core.errors import BadInputError
from benchlab.host.data.dump_file import DumpFile
from benchlab.matrix.sql.dump_reader import read_definitions
from benchlab.plan.jobs.datasets import DataSets
from tests.support.statement_files import planned

TABLE = "CREATE TABLE t (id INT PRIMARY KEY);\n"


def with_dump(folder, text, **keys):
    (folder / "d.sql").write_text(text)
    return planned(folder, {"schema": "d.sql", "transactions": [{"sql": "DO 1"}]}, **keys)


def test_a_table_belongs_to_the_database_that_its_name_has(tmp_path):
    text = "CREATE TABLE `a b`.`t` (id INT);\nINSERT INTO mysql.db VALUES (1);\nINSERT INTO c.t VALUES (1);\n"
    assert [each.database for each in DumpFile(text.encode().splitlines(keepends=True))] == ["a b", "c"]
    assert with_dump(tmp_path, text).matrix.workloads["w"].dump.database == "a b"


def test_names_in_double_quotes_read_as_those_in_backticks():
    dump = """SET sql_mode = 'ANSI'; CREATE DATABASE /*!32312 IF NOT EXISTS*/ `shop`; USE `shop`;
        CREATE TABLE `a b` (`id` INT AUTO_INCREMENT, `note` TEXT, PRIMARY KEY (`id`));
        INSERT INTO `shop`.`a b` VALUES (1, 'x'), (5, 'y');
        /*!50001 CREATE VIEW `v` AS SELECT `id` FROM `a b` */;"""
    plain, ansi = (read_definitions(io.BytesIO(dump.replace("`", quote).encode())) for quote in '`"')
    assert (ansi.databases, ansi.tables["shop.a b"].last_ids) == (["shop"], [1, 5])
    assert (ansi.tables, ansi.views) == (plain.tables, plain.views)


def test_a_table_keeps_its_files_in_the_data_folder():
    comment = b"CREATE TABLE t (id INT) COMMENT 'DATA DIRECTORY=\"x\"'"
    [statement] = DumpFile([comment + b" DATA DIRECTORY='/it''s' index directory \"/b\";"])
    assert statement.sql.strip() == comment


@pytest.mark.parametrize(
    ("text", "said"),
    [
        (f"{TABLE}source rows.sql\n", "line 2: `source`"),
        (f"{TABLE}\\. rows.sql\n", "line 2: `source`"),
        (f"{TABLE}LOAD DATA LOCAL INFILE 'r.csv' INTO TABLE t;\n", "line 2: .*LOAD DATA"),
        (f"-- MySQL dump 10.13\n{TABLE}", "cut short"),
        (f"-- MySQL dump 10.13\n{TABLE}-- MySQL dump 10.13\n-- Dump completed\n", "line 3: .*cut short"),
        (f"Enter password: -- MySQL dump 10.13\n{TABLE}", "line 1: remove this message"),
        ("d.sql".ljust(257, "\0") + f"ustar{TABLE}", "tar archive"),
        (f"-- Dump created by MySQL pump utility, version: 8.0.33\n{TABLE}", "cut short"),
    ],
)
def test_plan_refuses_what_would_not_load_whole(tmp_path, text, said):
    with pytest.raises(BadInputError, match=said):
        with_dump(tmp_path, text)


def test_a_folder_is_refused_by_name(tmp_path):
    with pytest.raises(BadInputError, match="mydumper"):
        planned(tmp_path, {"schema": ".", "transactions": [{"sql": "DO 1"}]})


def test_variants_that_would_index_other_words_get_data_of_their_own(tmp_path):
    axes = {"workload": "w", "mysqld.innodb_ft_min_token_size": [2, 3], "mysqld.sync_binlog": [0, 1]}
    sizes = [data.options for data in DataSets(with_dump(tmp_path, TABLE, axes=axes)).all]
    assert sizes == [{"innodb_ft_min_token_size": "2"}, {"innodb_ft_min_token_size": "3"}]
