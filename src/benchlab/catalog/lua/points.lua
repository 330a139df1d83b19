-- One SELECT with an IN list, on the primary key or on the secondary index.

local statements = require("statements")

sysbench.cmdline.options = {
   tables = {"Number of tables", 1},
   table_size = {"Rows in each table", 10000},
   range_size = {"Values in the IN list", 100},
   columns = {"What to select", "c"},
   key = {"The column to search: id or k", "id"},
   hot = {"Always ask for the same values, from the middle of the table", false},
}

local connection, execute, values

function thread_init()
   local opt = sysbench.opt
   local sql = statements.select_by(opt.columns, opt.key) .. " IN (" .. statements.placeholders(opt.range_size) .. ")"
   connection = sysbench.sql.driver():connect()
   execute, values = statements.on_any_table(connection, sql, statements.repeated(statements.INT, opt.range_size))
   if opt.hot then
      -- Start below the middle if the list would otherwise run off the end of the table.
      local before = math.max(0, math.min(math.floor(opt.table_size / 2), opt.table_size - opt.range_size))
      for i, value in ipairs(values) do
         value:set(before + i)
      end
   end
end

function event()
   if not sysbench.opt.hot then
      for _, value in ipairs(values) do
         value:set(sysbench.rand.default(1, sysbench.opt.table_size))
      end
   end
   execute()
end

function thread_done()
   connection:disconnect()
end
