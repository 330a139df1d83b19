-- A workload derived from TPC-C 5.11. An event is one transaction, with its retries.

local queries = require("queries")
local transactions = require("tpcc_transactions")

sysbench.cmdline.options = {warehouses = {"Number of warehouses", 1}}

-- In percent. Clause 5.2.3 gives the least share of the last four, and New-Order has the rest.
local MIX = {{"new_order", 45}, {"payment", 43}, {"order_status", 4}, {"delivery", 4}, {"stock_level", 4}}

local driver, connection, begin, commit, rollback
local kind, work  -- of the transaction under way
local committed, rolled_back = {}, 0

function thread_init()
   math.randomseed(sysbench.rand.uniform(1, 2 ^ 31 - 1))
   driver = sysbench.sql.driver()
   connection = driver:connect()
   begin = queries.prepare(connection, "BEGIN", {})
   commit = queries.prepare(connection, "COMMIT", {})
   rollback = queries.prepare(connection, "ROLLBACK", {})
   transactions.prepare(connection)
   for _, share in ipairs(MIX) do
      committed[share[1]] = 0
   end
end

local function draw_kind()
   local left = math.random(100)
   for _, share in ipairs(MIX) do
      left = left - share[2]
      if left <= 0 then
         return share[1]
      end
   end
end

function event()
   -- sysbench calls this again after a deadlock. A new draw would favour the transactions that meet none.
   if not work then
      kind = draw_kind()
      work = transactions[kind](math.random(sysbench.opt.warehouses))
   end
   begin()
   if work() == transactions.ROLL_BACK then
      rollback()
      rolled_back = rolled_back + 1
   else
      commit()
      committed[kind] = committed[kind] + 1
   end
   work = nil
end

-- A lock wait timeout undoes only its statement, and the next BEGIN would commit the rest.
function sysbench.hooks.before_restart_event()
   rollback()
end

-- results/tpcc.py reads this line. It is one write, so that the lines of two threads cannot mix.
function thread_done()
   local line = "tpcc thread " .. sysbench.tid .. ":"
   for _, share in ipairs(MIX) do
      line = line .. string.format(" %s=%d", share[1], committed[share[1]])
   end
   io.write(line .. string.format(" rolled_back=%d\n", rolled_back))
   connection:disconnect()
end
