-- One SELECT over adjacent values of the primary key or of the secondary index.

local statements = require("statements")

sysbench.cmdline.options = {
   tables = {"Number of tables", 1},
   table_size = {"Rows in each table", 10000},
   range_size = {"Values in the range", 100},
   inclusive = {"Read x to x + range_size, which is one value more", false},
   columns = {"What to select", "c"},
   key = {"The column to search: id or k", "id"},
}

local connection, execute, bounds

function thread_init()
   local sql = statements.select_by(sysbench.opt.columns, sysbench.opt.key) .. " BETWEEN ? AND ?"
   connection = sysbench.sql.driver():connect()
   execute, bounds = statements.on_any_table(connection, sql, {statements.INT, statements.INT})
end

function event()
   local first = sysbench.rand.default(1, sysbench.opt.table_size)
   bounds[1]:set(first)
   bounds[2]:set(first + sysbench.opt.range_size - (sysbench.opt.inclusive and 0 or 1))
   execute()
end

function thread_done()
   connection:disconnect()
end
