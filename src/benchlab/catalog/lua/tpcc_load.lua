-- The tables (1.3) and the initial population (4.3.3) of TPC-C 5.11. Numbers in comments are its clauses.

local random = require("tpcc_random")

sysbench.cmdline.options = {
   warehouses = {"Number of warehouses", 1},
   mysql_storage_engine = {"Storage engine", "innodb"},
}

local DISTRICTS, CUSTOMERS, ITEMS = random.DISTRICTS, random.CUSTOMERS, random.ITEMS
local ORDERS, FIRST_UNDELIVERED = CUSTOMERS, 2101
-- Fixed, so that every build gets the same rows.
local LOAD_TIME = "'2020-01-01 00:00:00'"

local function address_columns(prefix)
   return (([[$_street_1 VARCHAR(20) NOT NULL, $_street_2 VARCHAR(20) NOT NULL, $_city VARCHAR(20) NOT NULL,
      $_state CHAR(2) NOT NULL, $_zip CHAR(9) NOT NULL,]]):gsub("%$", prefix))
end

local function district_columns()
   local columns = {}
   for district = 1, DISTRICTS do
      columns[district] = string.format("s_dist_%02d CHAR(24) NOT NULL,", district)
   end
   return table.concat(columns, " ")
end

-- Totals and counters are wider than the specification asks: with no think time, w_ytd would
-- outgrow 12 digits within the hour.
local TABLES = {
   {"warehouse", "w_id SMALLINT NOT NULL, w_name VARCHAR(10) NOT NULL," .. address_columns("w") .. [[
      w_tax DECIMAL(4,4) NOT NULL, w_ytd DECIMAL(18,2) NOT NULL, PRIMARY KEY (w_id)]]},
   {"district", "d_w_id SMALLINT NOT NULL, d_id TINYINT NOT NULL, d_name VARCHAR(10) NOT NULL,"
      .. address_columns("d") .. [[
      d_tax DECIMAL(4,4) NOT NULL, d_ytd DECIMAL(18,2) NOT NULL, d_next_o_id INT NOT NULL,
      PRIMARY KEY (d_w_id, d_id)]]},
   {"customer", [[c_w_id SMALLINT NOT NULL, c_d_id TINYINT NOT NULL, c_id INT NOT NULL,
      c_first VARCHAR(16) NOT NULL, c_middle CHAR(2) NOT NULL, c_last VARCHAR(16) NOT NULL,]]
      .. address_columns("c") .. [[
      c_phone CHAR(16) NOT NULL, c_since DATETIME NOT NULL, c_credit CHAR(2) NOT NULL,
      c_credit_lim DECIMAL(12,2) NOT NULL, c_discount DECIMAL(4,4) NOT NULL, c_balance DECIMAL(18,2) NOT NULL,
      c_ytd_payment DECIMAL(18,2) NOT NULL, c_payment_cnt INT NOT NULL, c_delivery_cnt INT NOT NULL,
      c_data VARCHAR(500) NOT NULL,
      PRIMARY KEY (c_w_id, c_d_id, c_id), KEY by_name (c_w_id, c_d_id, c_last, c_first)]]},
   -- The specification gives it no key, which a server with sql_require_primary_key would refuse.
   {"history", [[h_id BIGINT NOT NULL AUTO_INCREMENT, h_c_w_id SMALLINT NOT NULL, h_c_d_id TINYINT NOT NULL,
      h_c_id INT NOT NULL, h_w_id SMALLINT NOT NULL, h_d_id TINYINT NOT NULL, h_date DATETIME NOT NULL,
      h_amount DECIMAL(6,2) NOT NULL, h_data VARCHAR(24) NOT NULL, PRIMARY KEY (h_id)]]},
   {"orders", [[o_w_id SMALLINT NOT NULL, o_d_id TINYINT NOT NULL, o_id INT NOT NULL, o_c_id INT NOT NULL,
      o_entry_d DATETIME NOT NULL, o_carrier_id TINYINT, o_ol_cnt TINYINT NOT NULL, o_all_local TINYINT NOT NULL,
      PRIMARY KEY (o_w_id, o_d_id, o_id), KEY by_customer (o_w_id, o_d_id, o_c_id, o_id)]]},
   {"new_order", [[no_w_id SMALLINT NOT NULL, no_d_id TINYINT NOT NULL, no_o_id INT NOT NULL,
      PRIMARY KEY (no_w_id, no_d_id, no_o_id)]]},
   {"order_line", [[ol_w_id SMALLINT NOT NULL, ol_d_id TINYINT NOT NULL, ol_o_id INT NOT NULL,
      ol_number TINYINT NOT NULL, ol_i_id INT NOT NULL, ol_supply_w_id SMALLINT NOT NULL, ol_delivery_d DATETIME,
      ol_quantity TINYINT NOT NULL, ol_amount DECIMAL(6,2) NOT NULL, ol_dist_info CHAR(24) NOT NULL,
      PRIMARY KEY (ol_w_id, ol_d_id, ol_o_id, ol_number)]]},
   {"item", [[i_id INT NOT NULL, i_im_id INT NOT NULL, i_name VARCHAR(24) NOT NULL, i_price DECIMAL(5,2) NOT NULL,
      i_data VARCHAR(50) NOT NULL, PRIMARY KEY (i_id)]]},
   {"stock", "s_w_id SMALLINT NOT NULL, s_i_id INT NOT NULL, s_quantity SMALLINT NOT NULL," .. district_columns() .. [[
      s_ytd BIGINT NOT NULL, s_order_cnt INT NOT NULL, s_remote_cnt INT NOT NULL, s_data VARCHAR(50) NOT NULL,
      PRIMARY KEY (s_w_id, s_i_id)]]},
}

local connection

local function quoted(value)
   return "'" .. value .. "'"
end

local function text(shortest, longest)
   return quoted(random.text(shortest, longest))
end

local function decimal(low, high, places)
   local scale = 10 ^ places
   return string.format("%." .. places .. "f", math.random(low * scale, high * scale) / scale)
end

local function address()
   return table.concat({text(10, 20), text(10, 20), text(10, 20), quoted(random.letters(2)),
                        quoted(random.digits(4) .. "11111")}, ",")
end

local function product_data()
   local data = random.text(26, 50)
   if random.percent(10) then
      local before = math.random(0, #data - 8)
      data = data:sub(1, before) .. "ORIGINAL" .. data:sub(before + 9)
   end
   return quoted(data)
end

local function add(row)
   connection:bulk_insert_next("(" .. table.concat(row, ",") .. ")")
end

-- Calls `add_rows` with each number from `first` to `last`.
local function fill(name, first, last, add_rows)
   connection:bulk_insert_init("INSERT INTO " .. name .. " VALUES")
   for number = first, last do
      add_rows(number)
   end
   connection:bulk_insert_done()
end

local function load_customers(w, d)
   fill("customer", 1, CUSTOMERS, function(c)
      local name = c <= 1000 and random.name_of(c - 1) or random.name_in_load()
      add({w, d, c, text(8, 16), "'OE'", quoted(name), address(), quoted(random.digits(16)), LOAD_TIME,
           random.percent(10) and "'BC'" or "'GC'", 50000, decimal(0, 0.5, 4), -10, 10, 1, 0, text(300, 500)})
   end)
   fill("history", 1, CUSTOMERS, function(c)
      local id = ((w - 1) * DISTRICTS + d - 1) * CUSTOMERS + c
      add({id, w, d, c, w, d, LOAD_TIME, 10, text(12, 24)})
   end)
end

-- Each count is uniform from 5 to 15, but they come in pairs that add up to 20. The table's size is then
-- known beforehand, so the lab can check it.
local function line_counts()
   local counts = {}
   for order = 1, ORDERS, 2 do
      counts[order] = math.random(5, 15)
      counts[order + 1] = 20 - counts[order]
   end
   return random.shuffle(counts)
end

local function load_orders(w, d)
   local customers, lines = {}, line_counts()
   for c = 1, CUSTOMERS do
      customers[c] = c
   end
   random.shuffle(customers)
   fill("orders", 1, ORDERS, function(o)
      add({w, d, o, customers[o], LOAD_TIME, o < FIRST_UNDELIVERED and math.random(10) or "NULL", lines[o], 1})
   end)
   fill("order_line", 1, ORDERS, function(o)
      local is_delivered = o < FIRST_UNDELIVERED
      for line = 1, lines[o] do
         add({w, d, o, line, math.random(ITEMS), w, is_delivered and LOAD_TIME or "NULL", 5,
              is_delivered and 0 or string.format("%.2f", math.random(999999) / 100), text(24, 24)})
      end
   end)
   fill("new_order", FIRST_UNDELIVERED, ORDERS, function(o) add({w, d, o}) end)
end

local function load_warehouse(w)
   print(string.format("Inserting warehouse %d", w))
   fill("warehouse", w, w, function() add({w, text(6, 10), address(), decimal(0, 0.2, 4), 300000}) end)
   fill("district", 1, DISTRICTS, function(d)
      add({w, d, text(6, 10), address(), decimal(0, 0.2, 4), 30000, ORDERS + 1})
   end)
   fill("stock", 1, ITEMS, function(i)
      local by_district = {}
      for d = 1, DISTRICTS do
         by_district[d] = text(24, 24)
      end
      add({w, i, math.random(10, 100), table.concat(by_district, ","), 0, 0, 0, product_data()})
   end)
   for d = 1, DISTRICTS do
      load_customers(w, d)
      load_orders(w, d)
   end
end

local function load_items()
   print(string.format("Inserting %d records into 'item'", ITEMS))
   fill("item", 1, ITEMS, function(i)
      add({i, math.random(10000), text(14, 24), decimal(1, 100, 2), product_data()})
   end)
end

-- Every thread needs every table, and sysbench has no way to make one thread wait for another.
local function create_tables()
   assert(connection:query_row("SELECT GET_LOCK('tpcc_tables', 3600)") == "1", "another thread holds the tables")
   for _, each in ipairs(TABLES) do
      -- MyRocks indexes text only in a binary collation, so every engine gets one.
      connection:query(string.format(
         "CREATE TABLE IF NOT EXISTS %s (%s) ENGINE=%s CHARACTER SET latin1 COLLATE latin1_bin",
         each[1], each[2], sysbench.opt.mysql_storage_engine))
   end
   connection:query("DO RELEASE_LOCK('tpcc_tables')")
end

local function load()
   connection = sysbench.sql.driver():connect()
   create_tables()
   for part = sysbench.tid % sysbench.opt.threads, sysbench.opt.warehouses, sysbench.opt.threads do
      -- The rows do not depend on how many threads load them.
      math.randomseed(part + 1)
      if part == 0 then
         load_items()
      else
         load_warehouse(part)
      end
   end
end

sysbench.cmdline.commands = {prepare = {load, sysbench.cmdline.PARALLEL_COMMAND}}
