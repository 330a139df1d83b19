-- Runs the transactions of a `sql` or `transactions` workload. host/statement_file.py describes their file.
-- A transaction that fails is rolled back, and counts towards neither the throughput nor the latency.

local ffi = require("ffi")

sysbench.cmdline.options = {
   statements = {"The file of transactions", ""},
   counts = {"Each thread adds what it counted to this file", ""},
}

ffi.cdef([[
int open(const char *path, int flags, ...);
int close(int file);
long lseek(int file, long offset, int whence);
long write(int file, const char *bytes, size_t count);
void *mmap(void *address, size_t length, int protection, int flags, int file, long offset);
int clock_gettime(int clock, long *seconds_and_nanoseconds);

/* sysbench 1.0 reads only the first result of a CALL. These lead to the client library's own handles. */
typedef struct { int error, number; const char *state, *message; void *driver; void **handle; } benchlab_link;
typedef struct { void *link; const char *sql; void *unused[4]; char is_text; void *handle; } benchlab_prepared;
char mysql_more_results(void *link);
int mysql_next_result(void *link);
void *mysql_store_result(void *link);
void mysql_free_result(void *result);
int mysql_stmt_next_result(void *prepared);
int mysql_stmt_store_result(void *prepared);
unsigned int mysql_stmt_field_count(void *prepared);
char mysql_stmt_free_result(void *prepared);
unsigned int mysql_errno(void *link);
const char *mysql_error(void *link);
]])
local C = ffi.C

local O_RDONLY, O_WRONLY_APPEND, SEEK_END, PROT_READ, MAP_SHARED, CLOCK_MONOTONIC = 0, 1025, 2, 1, 1, 1
local RANGE, TEXTS = 0, 2
-- With `events` or `rate`, an event must be a transaction that succeeded. But a hopeless run must end.
local MOST_TRIES = 100

local file, connection, link, database, own_database
local known_databases, compiled = {}, {}
local calls, seconds, errors, first_errors = {}, {}, {}, {}

local time = ffi.new("long[2]")
local function now()
   C.clock_gettime(CLOCK_MONOTONIC, time)
   -- In slices, a pause is no part of a statement's time.
   return tonumber(time[0]) + tonumber(time[1]) * 1e-9 - (benchlab_paused_seconds and benchlab_paused_seconds() or 0)
end

local function map(path)
   local descriptor = C.open(path, O_RDONLY)
   assert(descriptor >= 0, "cannot open " .. path)
   local address = C.mmap(nil, C.lseek(descriptor, 0, SEEK_END), PROT_READ, MAP_SHARED, descriptor, 0)
   C.close(descriptor)
   assert(ffi.cast("intptr_t", address) ~= -1, "cannot map " .. path)
   return ffi.cast("const double *", address)
end

-- The position of the next number to read.
local at

local function number()
   at = at + 1
   return file[at - 1]
end

local function text()
   local length = number()
   local value = ffi.string(file + at, length)
   at = at + math.ceil(length / 8)
   return value
end

local function read_parameter()
   local kind = number()
   if kind == RANGE then
      local low = number()
      return {low = low, count = number() - low + 1}
   end
   local parameter = {count = number(), values = {}, longest = kind == TEXTS and 1 or nil}
   for i = 1, parameter.count do
      parameter.values[i] = kind == TEXTS and text() or number()
      parameter.longest = parameter.longest and math.max(parameter.longest, #parameter.values[i])
   end
   return parameter
end

local function prepare(statement, parameters)
   local prepared = connection:prepare(statement.sql)
   assert(prepared ~= nil, "cannot prepare " .. statement.sql)
   local inside = ffi.cast("benchlab_prepared *", prepared)
   -- sysbench would paste the values into a statement that the server cannot prepare.
   assert(ffi.string(inside.sql) == statement.sql and inside.is_text == 0, "cannot prepare " .. statement.sql)
   statement.prepared, statement.handle, statement.slots = prepared, inside.handle, {}
   for i, position in ipairs(statement.binds) do
      local longest = parameters[position].longest
      statement.slots[i] = prepared:bind_create(longest and sysbench.sql.type.VARCHAR or sysbench.sql.type.BIGINT, longest)
   end
   assert(prepared:bind_param(unpack(statement.slots)) == 0, "cannot bind the values of " .. statement.sql)
end

local function read_transaction(index)
   at = file[5 + 2 * index]
   local transaction = {database = text(), parameters = {}}
   for i = 1, number() do
      transaction.parameters[i] = read_parameter()
   end
   for i = 1, number() do
      local statement = {shape = number(), binds = {}}
      for k = 1, number() do
         statement.binds[k] = number() + 1
      end
      statement.sql = text()
      if #statement.binds > 0 then
         prepare(statement, transaction.parameters)
      end
      transaction[i] = statement
   end
   return transaction
end

local function draw()
   local low, high = 0, file[0] - 1
   local weight = sysbench.rand.uniform_double() * file[4 + 2 * high]
   while low < high do
      local middle = math.floor((low + high) / 2)
      if file[4 + 2 * middle] > weight then high = middle else low = middle + 1 end
   end
   return compiled[low] or read_transaction(low)
end

local function read_further_results(statement)
   while C.mysql_more_results(link[0]) ~= 0 do
      local handle = statement.handle
      if (handle and C.mysql_stmt_next_result(handle) or C.mysql_next_result(link[0])) > 0 then
         error({sql_errno = C.mysql_errno(link[0]), sql_errmsg = ffi.string(C.mysql_error(link[0]))})
      elseif not handle then
         C.mysql_free_result(C.mysql_store_result(link[0]))
      elseif C.mysql_stmt_field_count(handle) > 0 then
         C.mysql_stmt_store_result(handle)
         C.mysql_stmt_free_result(handle)
      end
   end
end

local function execute(statement, values)
   local result
   if statement.prepared then
      for i, position in ipairs(statement.binds) do
         statement.slots[i]:set(values[position])
      end
      result = statement.prepared:execute()
   else
      result = connection:query(statement.sql)
   end
   if result ~= nil then
      result:free()
   end
   read_further_results(statement)
end

local function use(wanted)
   -- A log may come from a database with another name than the dump's.
   wanted = known_databases[wanted] and wanted or own_database
   if wanted ~= database then
      connection:query("USE `" .. wanted:gsub("`", "``") .. "`")
      database = wanted
   end
end

local function run(transaction)
   local values = {}
   for i, parameter in ipairs(transaction.parameters) do
      local drawn = math.floor(sysbench.rand.uniform_double() * parameter.count)
      values[i] = parameter.values and parameter.values[drawn + 1] or parameter.low + drawn
   end
   for _, statement in ipairs(transaction) do
      local shape, began = statement.shape, now()
      local succeeded, failure = pcall(execute, statement, values)
      if not succeeded then
         -- A lost connection has lost its prepared statements too, and may mean that the server died.
         if type(failure) ~= "table" or (failure.sql_errno >= 2000 and failure.sql_errno < 3000) then
            error(type(failure) == "table" and "SQL error " .. failure.sql_errno .. ": " .. failure.sql_errmsg or failure, 0)
         end
         errors[shape] = (errors[shape] or 0) + 1
         first_errors[shape] = first_errors[shape] or failure.sql_errno .. " " .. failure.sql_errmsg:gsub("%c", " ")
         if #transaction > 1 then
            connection:query("ROLLBACK")
         end
         return false
      end
      calls[shape], seconds[shape] = (calls[shape] or 0) + 1, (seconds[shape] or 0) + now() - began
   end
   return true
end

function thread_init()
   file, connection = map(sysbench.opt.statements), sysbench.sql.driver():connect()
   link = ffi.cast("benchlab_link *", connection).handle
   connection:query("SET NAMES utf8mb4")
   own_database = connection:query_row("SELECT DATABASE()")
   database = own_database
   local result = connection:query("SHOW DATABASES")
   for _ = 1, result.nrows do
      known_databases[result:fetch_row()[1]] = true
   end
   for index = 0, file[2] == 1 and file[0] - 1 or -1 do
      compiled[index] = read_transaction(index)
   end
end

-- sysbench needs this to exist, but it is thread_run that it calls.
function event() end

local function run_until_one_succeeds(thread)
   for _ = 1, MOST_TRIES do
      local transaction = draw()
      use(transaction.database)
      C.sb_event_start(thread)
      if run(transaction) then
         C.sb_event_stop(thread)
         return true
      end
   end
end

function thread_run(thread)
   while C.sb_more_events(thread) do
      if not run_until_one_succeeds(thread) then
         -- The runner looks for these words, and the measurement is then invalid.
         return print("benchlab: a thread ended before the run did")
      end
   end
end

function thread_done()
   local lines = {}
   for shape = 0, file[1] - 1 do
      if calls[shape] or errors[shape] then
         lines[#lines + 1] = string.format("%d %.0f %.9f %.0f %s\n",
            shape, calls[shape] or 0, seconds[shape] or 0, errors[shape] or 0, first_errors[shape] or "")
      end
   end
   -- One write, so that the lines of two threads never mix.
   local all, descriptor = table.concat(lines), C.open(sysbench.opt.counts, O_WRONLY_APPEND)
   assert(descriptor >= 0 and C.write(descriptor, all, #all) == #all, "cannot write " .. sysbench.opt.counts)
   C.close(descriptor)
   connection:disconnect()
end
