-- Statements whose rows the script reads, whether sysbench prepares them or sends them as text.
--
-- sysbench can bind the result of a prepared statement, but has no call to fetch it, and its fetch_row
-- crashes on one. So this asks the client library that sysbench has loaded.

local ffi = require("ffi")
local statements = require("statements")

ffi.cdef([[
/* How sysbench's db_driver.h lays out a statement, as far as the library's handle. */
typedef struct {
   void *connection; const char *sql; void *unused[4]; char is_text; void *handle;
} benchlab_statement;
unsigned int mysql_stmt_field_count(void *handle);
int mysql_stmt_fetch(void *handle);
]])

local MOST_COLUMNS, LONGEST_VALUE = 16, 512
local CANNOT_FETCH = "this sysbench cannot read the rows of a prepared statement; " ..
   "set `client: {prepared_statements: false}`"

-- A thread reads one result at a time, so its statements share these.
local values = ffi.new("char[?]", MOST_COLUMNS * LONGEST_VALUE)
local lengths, nulls = ffi.new("unsigned long[?]", MOST_COLUMNS), ffi.new("char[?]", MOST_COLUMNS)

local function fetch_text(result)
   return result:fetch_row()
end

-- Returns a function that gives the next row of the statement's result, as fetch_row would.
local function fetcher(statement, sql)
   local inside = ffi.cast("benchlab_statement *", statement)
   assert(ffi.string(inside.sql) == sql, CANNOT_FETCH)
   if inside.is_text ~= 0 then
      return fetch_text
   end
   assert(pcall(function() return ffi.C.mysql_stmt_fetch end), CANNOT_FETCH)
   local handle = inside.handle
   local columns = ffi.C.mysql_stmt_field_count(handle)
   assert(columns <= MOST_COLUMNS, "too many columns: " .. sql)
   local binds = ffi.new("sql_bind[?]", columns)
   for i = 0, columns - 1 do
      local bind = binds[i]
      bind.type, bind.buffer, bind.max_len = sysbench.sql.type.VARCHAR, values + i * LONGEST_VALUE, LONGEST_VALUE
      bind.data_len, bind.is_null = lengths + i, nulls + i
   end
   assert(ffi.C.db_bind_result(statement, binds, columns) == 0, CANNOT_FETCH)
   return function()
      if ffi.C.mysql_stmt_fetch(handle) ~= 0 then
         error("could not fetch a whole row of: " .. sql)
      end
      local row = {}
      for i = 0, columns - 1 do
         row[i + 1] = nulls[i] == 0 and ffi.string(values + i * LONGEST_VALUE, lengths[i]) or nil
      end
      return row
   end
end

local queries = {}

-- Returns a function that runs the statement with its arguments as the parameters. For a SELECT, it returns
-- the rows, each a list of strings. sysbench does not escape a text, so it must hold no quote or backslash.
function queries.prepare(connection, sql, types)
   local statement, parameters = statements.prepare(connection, sql, types)
   assert(statement ~= nil, "could not prepare: " .. sql)
   local fetch = sql:find("^SELECT") and fetcher(statement, sql)
   return function(...)
      for i, parameter in ipairs(parameters) do
         local value = select(i, ...)
         parameter:set(value)
         if type(value) == "string" then
            -- Sent as text, a value runs on into what is left of a longer one.
            assert(#value < parameter.max_len, "a text is too long for its parameter")
            parameter.buffer[#value] = 0
         end
      end
      local result = statement:execute()
      if fetch then
         local rows = {}
         for i = 1, result.nrows do
            rows[i] = fetch(result)
         end
         return rows
      end
   end
end

return queries
