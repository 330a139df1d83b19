#!/bin/bash
# What people do without the lab: by_hand.sh VERB, with BASE, DIR, OPTIONS and CLIENT set.
set -euo pipefail

server=("$BASE/bin/mysqld" --no-defaults "--basedir=$BASE" "--datadir=$DIR/data" "--socket=$DIR/sock" "--user=$(id -un)")

start() {
    # shellcheck disable=SC2086
    LD_PRELOAD=$1 "${server[@]}" $OPTIONS "--init-file=$DIR/init.sql" 2>"$DIR/error.log" &
    pid=$!
    trap 'kill $pid' EXIT
    until grep -q "ready for connections" "$DIR/error.log"; do kill -0 $pid; sleep 0.05; done
}

stop() {
    trap - EXIT
    kill $pid
    wait $pid
    : >"$DIR/error.log"
}

client() {
    # shellcheck disable=SC2086
    sysbench $CLIENT "--mysql-socket=$DIR/sock" --mysql-user=root --rand-type=uniform "$@"
}

case $1 in
init)
    mkdir "$DIR"
    echo "CREATE DATABASE IF NOT EXISTS sbtest;" >"$DIR/init.sql"
    touch "$DIR/error.log"
    "${server[@]}" --initialize-insecure
    ;;
prepare)
    start ""
    client prepare
    stop
    ;;
once)
    start ""
    client run
    stop
    ;;
up)
    start "" >/dev/null
    trap - EXIT
    echo $pid >"$DIR/pid"
    client run
    ;;
run)
    client run
    ;;
down)
    kill "$(cat "$DIR/pid")"
    tail --pid="$(cat "$DIR/pid")" --sleep-interval=0.1 --follow /dev/null
    : >"$DIR/error.log"
    ;;
loop)
    for _ in $(seq "$ROUNDS"); do
        for allocator in "" libjemalloc.so.2 libtcmalloc_minimal.so.4; do
            start "$allocator"
            client cleanup
            client "--threads=$LOAD_THREADS" prepare
            client run
            stop
        done
    done
    ;;
esac
