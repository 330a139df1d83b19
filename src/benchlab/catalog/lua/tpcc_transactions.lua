-- The five transactions of TPC-C 5.11. Numbers in comments are its clauses.
--
-- Each takes the home warehouse, draws its input, and returns a function that does the work between BEGIN and
-- COMMIT, so that a retry has the same input. That function returns ROLL_BACK if it is not to be committed.

local queries = require("queries")
local random = require("tpcc_random")
local statements = require("statements")

local INT, text = statements.INT, statements.text
local DISTRICTS = random.DISTRICTS
local UNUSED_ITEM = random.ITEMS + 1

local DISTRICT = " WHERE d_w_id = ? AND d_id = ?"
local CUSTOMER = " WHERE c_w_id = ? AND c_d_id = ? AND c_id = ?"
local ORDER = " WHERE o_w_id = ? AND o_d_id = ? AND o_id = ?"
local LINES = " WHERE ol_w_id = ? AND ol_d_id = ? AND ol_o_id = ?"
local STOCK = " WHERE s_w_id = ? AND s_i_id = ?"
-- Money is sent as whole cents, which keeps the server's arithmetic exact.
local CENTS = "? * 0.01"
local PAY = "c_balance = c_balance - " .. CENTS .. ", c_ytd_payment = c_ytd_payment + " .. CENTS ..
   ", c_payment_cnt = c_payment_cnt + 1"

-- Every parameter is an integer, except that `first` gives the type of the first.
local SQL = {
   customers_by_name = {[[SELECT c_id FROM customer FORCE INDEX (by_name)
      WHERE c_last = ? AND c_w_id = ? AND c_d_id = ? ORDER BY c_first]], first = text(16)},

   lock_district = {"SELECT d_next_o_id, d_tax FROM district" .. DISTRICT .. " FOR UPDATE"},
   take_order_id = {"UPDATE district SET d_next_o_id = d_next_o_id + 1" .. DISTRICT},
   warehouse_tax = {"SELECT w_tax FROM warehouse WHERE w_id = ?"},
   customer_discount = {"SELECT c_discount, c_last, c_credit FROM customer" .. CUSTOMER},
   add_order = {[[INSERT INTO orders (o_w_id, o_d_id, o_id, o_c_id, o_ol_cnt, o_all_local, o_entry_d)
      VALUES (?, ?, ?, ?, ?, ?, NOW())]]},
   add_new_order = {"INSERT INTO new_order (no_w_id, no_d_id, no_o_id) VALUES (?, ?, ?)"},
   item = {"SELECT i_price, i_name, i_data FROM item WHERE i_id = ?"},
   lock_stock = {[[SELECT s_quantity, ELT(?, s_dist_01, s_dist_02, s_dist_03, s_dist_04, s_dist_05, s_dist_06,
      s_dist_07, s_dist_08, s_dist_09, s_dist_10), s_data FROM stock]] .. STOCK .. " FOR UPDATE"},
   take_stock = {[[UPDATE stock SET s_quantity = ?, s_ytd = s_ytd + ?, s_order_cnt = s_order_cnt + 1,
      s_remote_cnt = s_remote_cnt + ?]] .. STOCK},
   add_line = {[[INSERT INTO order_line (ol_dist_info, ol_w_id, ol_d_id, ol_o_id, ol_number, ol_i_id, ol_supply_w_id,
      ol_quantity, ol_amount) VALUES (?, ?, ?, ?, ?, ?, ?, ?, ]] .. CENTS .. ")", first = text(24)},

   pay_warehouse = {"UPDATE warehouse SET w_ytd = w_ytd + " .. CENTS .. " WHERE w_id = ?"},
   warehouse_address = {"SELECT w_name, w_street_1, w_street_2, w_city, w_state, w_zip FROM warehouse WHERE w_id = ?"},
   pay_district = {"UPDATE district SET d_ytd = d_ytd + " .. CENTS .. DISTRICT},
   district_address = {"SELECT d_name, d_street_1, d_street_2, d_city, d_state, d_zip FROM district" .. DISTRICT},
   lock_customer = {[[SELECT c_credit, c_first, c_middle, c_last, c_street_1, c_street_2, c_city, c_state, c_zip,
      c_phone, c_since, c_credit_lim, c_discount, c_balance FROM customer]] .. CUSTOMER .. " FOR UPDATE"},
   -- A plain read could see the row as it was before this transaction got its lock.
   customer_data = {"SELECT c_data FROM customer" .. CUSTOMER .. " FOR UPDATE"},
   pay = {"UPDATE customer SET " .. PAY .. CUSTOMER},
   pay_with_data = {"UPDATE customer SET c_data = ?, " .. PAY .. CUSTOMER, first = text(500)},
   add_history = {[[INSERT INTO history (h_data, h_c_w_id, h_c_d_id, h_c_id, h_w_id, h_d_id, h_date, h_amount)
      VALUES (?, ?, ?, ?, ?, ?, NOW(), ]] .. CENTS .. ")", first = text(24)},

   customer_balance = {"SELECT c_balance, c_first, c_middle, c_last FROM customer" .. CUSTOMER},
   last_order = {[[SELECT o_id, o_entry_d, o_carrier_id FROM orders FORCE INDEX (by_customer)
      WHERE o_w_id = ? AND o_d_id = ? AND o_c_id = ? ORDER BY o_id DESC LIMIT 1]]},
   lines = {"SELECT ol_i_id, ol_supply_w_id, ol_quantity, ol_amount, ol_delivery_d FROM order_line" .. LINES},

   lock_oldest_order = {[[SELECT no_o_id FROM new_order WHERE no_w_id = ? AND no_d_id = ?
      ORDER BY no_o_id LIMIT 1 FOR UPDATE]]},
   remove_new_order = {"DELETE FROM new_order WHERE no_w_id = ? AND no_d_id = ? AND no_o_id = ?"},
   lock_order = {"SELECT o_c_id FROM orders" .. ORDER .. " FOR UPDATE"},
   set_carrier = {"UPDATE orders SET o_carrier_id = ?" .. ORDER},
   deliver_lines = {"UPDATE order_line SET ol_delivery_d = NOW()" .. LINES},
   order_total = {"SELECT SUM(ol_amount) FROM order_line" .. LINES},
   charge = {"UPDATE customer SET c_balance = c_balance + " .. CENTS .. ", c_delivery_cnt = c_delivery_cnt + 1" ..
      CUSTOMER},

   next_order_id = {"SELECT d_next_o_id FROM district" .. DISTRICT},
   low_stock = {[[SELECT COUNT(DISTINCT s_i_id) FROM order_line STRAIGHT_JOIN stock
      ON s_w_id = ol_w_id AND s_i_id = ol_i_id
      WHERE ol_w_id = ? AND ol_d_id = ? AND ol_o_id >= ? AND ol_o_id < ? AND s_quantity < ?]]},
}

local transactions = {ROLL_BACK = {}}
local run = {}

function transactions.prepare(connection)
   for name, statement in pairs(SQL) do
      local _, count = statement[1]:gsub("%?", "")
      local types = statements.repeated(INT, count)
      types[1] = statement.first or INT
      run[name] = queries.prepare(connection, statement[1], types)
   end
end

-- The values of the one row that a statement must find.
local function one(name, ...)
   local rows = run[name](...)
   if #rows ~= 1 then
      error(string.format("%s(%s) found %d rows instead of 1", name, table.concat({...}, ", "), #rows))
   end
   return unpack(rows[1])
end

local function cents(money)
   return math.floor(tonumber(money) * 100 + 0.5)
end

local function other_warehouse(w)
   local count = sysbench.opt.warehouses
   return count == 1 and w or (w + math.random(count - 1) - 1) % count + 1
end

-- An id, or a last name.
local function draw_customer()
   return random.percent(60) and random.name_in_run() or random.customer()
end

-- Of the customers with a last name, it is the middle one by first name (2.5.2.2).
local function customer_id(w, d, customer)
   if type(customer) == "number" then
      return customer
   end
   local rows = run.customers_by_name(customer, w, d)
   assert(#rows > 0, "a district lacks one of the 1,000 last names")
   return tonumber(rows[math.ceil(#rows / 2)][1])
end

local function in_lock_order(a, b)
   return a.item < b.item or (a.item == b.item and a.supplier < b.supplier)
end

-- 2.4
function transactions.new_order(w)
   local d, c, lines, all_local = math.random(DISTRICTS), random.customer(), {}, 1
   for number = 1, math.random(5, 15) do
      local supplier = random.percent(1) and other_warehouse(w) or w
      lines[number] = {item = random.item(), supplier = supplier, quantity = math.random(10)}
      all_local = supplier == w and all_local or 0
   end
   if random.percent(1) then
      lines[#lines].item = UNUSED_ITEM
   end
   -- Two orders cannot then deadlock on stock. The unused item stays last, as it must.
   table.sort(lines, in_lock_order)

   return function()
      local o = tonumber((one("lock_district", w, d)))
      run.take_order_id(w, d)
      one("warehouse_tax", w)
      one("customer_discount", w, d, c)
      run.add_order(w, d, o, c, #lines, all_local)
      run.add_new_order(w, d, o)
      for number, line in ipairs(lines) do
         local item = run.item(line.item)[1]
         if not item then
            assert(line.item == UNUSED_ITEM, "the table item lacks a row")
            return transactions.ROLL_BACK
         end
         local in_stock, district_info = one("lock_stock", d, line.supplier, line.item)
         local left = tonumber(in_stock) - line.quantity
         run.take_stock(left >= 10 and left or left + 91, line.quantity, line.supplier == w and 0 or 1,
                        line.supplier, line.item)
         run.add_line(district_info, w, d, o, number, line.item, line.supplier, line.quantity,
                      line.quantity * cents(item[1]))
      end
   end
end

-- 2.5
function transactions.payment(w)
   local d, customer, amount = math.random(DISTRICTS), draw_customer(), math.random(100, 500000)
   local c_w, c_d = w, d
   if random.percent(15) then
      c_w, c_d = other_warehouse(w), math.random(DISTRICTS)
   end

   return function()
      run.pay_warehouse(amount, w)
      -- Before any plain read: with snapshot isolation, a row that changed since that read is a conflict.
      run.pay_district(amount, w, d)
      local warehouse_name = one("warehouse_address", w)
      local district_name = one("district_address", w, d)
      local c = customer_id(c_w, c_d, customer)
      if one("lock_customer", c_w, c_d, c) == "BC" then
         local entry = string.format("%d %d %d %d %d %.2f ", c, c_d, c_w, d, w, amount / 100)
         run.pay_with_data((entry .. one("customer_data", c_w, c_d, c)):sub(1, 500), amount, amount, c_w, c_d, c)
      else
         run.pay(amount, amount, c_w, c_d, c)
      end
      run.add_history(warehouse_name .. "    " .. district_name, c_w, c_d, c, w, d, amount)
   end
end

-- 2.6
function transactions.order_status(w)
   local d, customer = math.random(DISTRICTS), draw_customer()

   return function()
      local c = customer_id(w, d, customer)
      one("customer_balance", w, d, c)
      run.lines(w, d, tonumber((one("last_order", w, d, c))))
   end
end

-- 2.7
function transactions.delivery(w)
   local carrier = math.random(10)

   return function()
      for d = 1, DISTRICTS do
         local oldest = run.lock_oldest_order(w, d)[1]
         if oldest then
            local o = tonumber(oldest[1])
            run.remove_new_order(w, d, o)
            local c = tonumber((one("lock_order", w, d, o)))
            run.set_carrier(carrier, w, d, o)
            -- After the update, the sum sees these lines even if the order is newer than the snapshot.
            run.deliver_lines(w, d, o)
            run.charge(cents(one("order_total", w, d, o)), w, d, c)
         end
      end
   end
end

-- 2.8
function transactions.stock_level(w)
   local d, threshold = math.random(DISTRICTS), math.random(10, 20)

   return function()
      local next_id = tonumber((one("next_order_id", w, d)))
      one("low_stock", w, d, next_id - 20, next_id, threshold)
   end
end

return transactions
