-- A look-alike of Dimitri Kravtchuk's dbSTRESS: objects in a stock, each with a history.

local statements = require("statements")

sysbench.cmdline.options = {
   objects = {"Rows in the object table", 10000},
   mix = {"read-only, read-update or read-write", "read-only"},
   mysql_storage_engine = {"Storage engine", "innodb"},
}

local ZONES, SECTIONS, STATS, HISTORY_PER_OBJECT = 10, 100, 1000, 20
local NOTE_PATTERN = string.rep("@", 100)
local DATE_PATTERN = "20##-0#-1#"

local function reference(number)
   return string.format("%010d", number)
end

local function random_reference(count)
   return reference(sysbench.rand.uniform(1, count))
end

local function load_table(connection, name, columns, count, row)
   print(string.format("Inserting %d records into '%s'", count, name))
   -- MyRocks indexes text only in a binary collation, so every engine gets one.
   connection:query(string.format("CREATE TABLE `%s` (%s) ENGINE=%s CHARACTER SET latin1 COLLATE latin1_bin",
                                  name, columns, sysbench.opt.mysql_storage_engine))
   connection:bulk_insert_init("INSERT INTO `" .. name .. "` VALUES")
   for number = 1, count do
      connection:bulk_insert_next("('" .. table.concat(row(number), "','") .. "')")
   end
   connection:bulk_insert_done()
end

local function load_objects(connection)
   local named = "ref CHAR(10) NOT NULL PRIMARY KEY, name CHAR(30) NOT NULL"
   load_table(connection, "zone", named, ZONES, function(n) return {reference(n), "zone " .. n} end)
   load_table(connection, "stat", named, STATS, function(n) return {reference(n), "status " .. n} end)
   load_table(connection, "section", named .. ", ref_zone CHAR(10) NOT NULL", SECTIONS, function(n)
      return {reference(n), "section " .. n, reference(n % ZONES + 1)}
   end)
   local columns = named .. ", ref_section CHAR(10) NOT NULL, created CHAR(12) NOT NULL, note CHAR(100) NOT NULL"
   load_table(connection, "object", columns, sysbench.opt.objects, function(n)
      return {reference(n), "object " .. n, random_reference(SECTIONS),
              sysbench.rand.string(DATE_PATTERN), sysbench.rand.string(NOTE_PATTERN)}
   end)
end

local function load_history(connection)
   local columns = [[id BIGINT NOT NULL PRIMARY KEY, ref_object CHAR(10) NOT NULL, step INT NOT NULL,
      ref_stat CHAR(10) NOT NULL, began CHAR(12) NOT NULL, ended CHAR(12) NOT NULL, note CHAR(100) NOT NULL,
      KEY by_object (ref_object, step)]]
   load_table(connection, "history", columns, sysbench.opt.objects * HISTORY_PER_OBJECT, function(id)
      return {id, reference(math.ceil(id / HISTORY_PER_OBJECT)), (id - 1) % HISTORY_PER_OBJECT + 1,
              random_reference(STATS), sysbench.rand.string(DATE_PATTERN), sysbench.rand.string(DATE_PATTERN),
              sysbench.rand.string(NOTE_PATTERN)}
   end)
end

local function load()
   local connection = sysbench.sql.driver():connect()
   local jobs = {load_history, load_objects}
   for job = sysbench.tid % sysbench.opt.threads + 1, #jobs, sysbench.opt.threads do
      jobs[job](connection)
   end
end

sysbench.cmdline.commands = {prepare = {load, sysbench.cmdline.PARALLEL_COMMAND}}

-- The join order is fixed because on a small table the optimizer would rather scan.
local SELECT_OBJECT = [[SELECT STRAIGHT_JOIN o.name, o.created, o.note, s.name, z.name FROM `object` o
   JOIN `section` s ON s.ref = o.ref_section JOIN `zone` z ON z.ref = s.ref_zone WHERE o.ref = ?]]
local SELECT_HISTORY = [[SELECT STRAIGHT_JOIN h.step, s.name, h.began, h.ended, h.note
   FROM `history` h FORCE INDEX (by_object) JOIN `stat` s ON s.ref = h.ref_stat
   WHERE h.ref_object = ? ORDER BY h.step]]
local UPDATE = "UPDATE `history` SET ref_stat = ?, began = ?, ended = ?, note = ? WHERE id = ?"
local DELETE = "DELETE FROM `history` WHERE id = ?"
local INSERT = "INSERT INTO `history` (ref_stat, began, ended, note, id, ref_object, step) VALUES (?,?,?,?,?,?,?)"

local connection, first_object, last_object
local select_object, select_history, update, delete, insert, begin, commit

-- Returns a function that runs the statement with its arguments as the parameters.
local function prepare_call(sql, types)
   local statement, parameters = statements.prepare(connection, sql, types)
   return function(...)
      for i, parameter in ipairs(parameters) do
         parameter:set((select(i, ...)))
      end
      statement:execute()
   end
end

function thread_init()
   -- Each thread has its own slice of the objects. Threads share only when they outnumber them.
   local opt = sysbench.opt
   first_object = math.floor(sysbench.tid * opt.objects / opt.threads) + 1
   last_object = math.max(first_object, math.floor((sysbench.tid + 1) * opt.objects / opt.threads))

   local ref, date, note, id = statements.text(10), statements.text(12), statements.text(100), statements.BIGINT
   connection = sysbench.sql.driver():connect()
   select_object = prepare_call(SELECT_OBJECT, {ref})
   select_history = prepare_call(SELECT_HISTORY, {ref})
   if opt.mix ~= "read-only" then
      update = prepare_call(UPDATE, {ref, date, date, note, id})
   end
   if opt.mix == "read-write" then
      delete = prepare_call(DELETE, {id})
      insert = prepare_call(INSERT, {ref, date, date, note, id, ref, statements.INT})
      begin, commit = prepare_call("BEGIN", {}), prepare_call("COMMIT", {})
   end
end

local function with_new_values(write, ...)
   write(random_reference(STATS), sysbench.rand.string(DATE_PATTERN), sysbench.rand.string(DATE_PATTERN),
         sysbench.rand.string(NOTE_PATTERN), ...)
end

function event()
   local object = sysbench.rand.default(first_object, last_object)
   local step = sysbench.rand.uniform(1, HISTORY_PER_OBJECT)
   local id = (object - 1) * HISTORY_PER_OBJECT + step
   select_object(reference(object))
   select_history(reference(object))
   if delete then
      -- One transaction, so that the row is never missing, even if sysbench is stopped here.
      begin()
      delete(id)
      with_new_values(insert, id, reference(object), step)
      with_new_values(update, id)
      commit()
   elseif update then
      with_new_values(update, id)
   end
end

function thread_done()
   connection:disconnect()
end
