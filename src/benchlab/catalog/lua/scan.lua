-- A full scan that returns no row. Each thread keeps to one table.

sysbench.cmdline.options = {
   tables = {"Number of tables", 1},
   table_size = {"Rows in each table", 10000},
}

local connection, scan

function thread_init()
   local number = sysbench.tid % sysbench.opt.tables + 1
   connection = sysbench.sql.driver():connect()
   scan = connection:prepare("SELECT * FROM sbtest" .. number .. " WHERE LENGTH(c) < 0")
end

function event()
   scan:execute()
end

function thread_done()
   connection:disconnect()
end
