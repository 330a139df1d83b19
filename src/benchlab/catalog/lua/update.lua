-- One UPDATE that gives a new c to one id or to a list of them.

local statements = require("statements")

sysbench.cmdline.options = {
   tables = {"Number of tables", 1},
   table_size = {"Rows in each table", 10000},
   ids = {"Ids in each UPDATE", 1},
   zipf = {"Draw ids by Zipf's law, whatever --rand-type says", false},
}

local ZIPF_EXPONENT = 0.8
local C_PATTERN = string.rep("###########-", 10):sub(1, -2)

-- Rejection-inversion (Hörmann and Derflinger, 1996), since sysbench 1.0 has no Zipf draws.
-- Pick a point in the area under x^-exponent. Each id owns a strip of it, and keeps the
-- point if it lies in a part of the strip whose area is exactly id^-exponent.
local function zipf_id(count)
   local power = 1 - ZIPF_EXPONENT
   local least, most = 1.5 ^ power / power - 1, (count + 0.5) ^ power / power
   while true do
      local area = least + sysbench.rand.uniform_double() * (most - least)
      local id = math.max(1, math.min(count, math.floor((area * power) ^ (1 / power) + 0.5)))
      if area >= (id + 0.5) ^ power / power - id ^ -ZIPF_EXPONENT then
         return id
      end
   end
end

local connection, execute, parameters

function thread_init()
   local ids = sysbench.opt.ids
   local sql = "UPDATE sbtest$ SET c=? WHERE id=?"
   if ids > 1 then
      sql = "UPDATE sbtest$ FORCE INDEX (PRIMARY) SET c=? WHERE id IN (" .. statements.placeholders(ids) .. ")"
   end
   local types = {statements.text(120), unpack(statements.repeated(statements.INT, ids))}
   connection = sysbench.sql.driver():connect()
   execute, parameters = statements.on_any_table(connection, sql, types)
end

function event()
   local rows = sysbench.opt.table_size
   parameters[1]:set_rand_str(C_PATTERN)
   for i = 2, #parameters do
      parameters[i]:set(sysbench.opt.zipf and zipf_id(rows) or sysbench.rand.default(1, rows))
   end
   execute()
end

function thread_done()
   connection:disconnect()
end
