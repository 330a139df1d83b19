-- Statements with parameters, which sysbench prepares or sends as text according to --db-ps-mode.

local statements = {}

statements.INT = {sysbench.sql.type.INT}
statements.BIGINT = {sysbench.sql.type.BIGINT}

-- When sysbench sends a statement as text, it reads a value up to a zero byte, so leave room for one.
function statements.text(length)
   return {sysbench.sql.type.CHAR, length + 1}
end

function statements.repeated(value, times)
   local list = {}
   for i = 1, times do
      list[i] = value
   end
   return list
end

function statements.placeholders(count)
   return table.concat(statements.repeated("?", count), ",")
end

-- Returns the statement and its parameters: new ones of the given types, unless `shared` gives some.
function statements.prepare(connection, sql, types, shared)
   local statement = connection:prepare(sql)
   local parameters = shared or {}
   for i = #parameters + 1, #types do
      parameters[i] = statement:bind_create(unpack(types[i]))
   end
   if #parameters > 0 then
      statement:bind_param(unpack(parameters))
   end
   return statement, parameters
end

-- Prepares `sql` for every sbtest table, with the table's number in place of each $.
-- Returns a function that runs it on a random table, and the parameters. The tables share
-- those, since some builds of sysbench have 2 GB of Lua memory for all threads together.
function statements.on_any_table(connection, sql, types)
   local prepared, parameters = {}, nil
   for number = 1, sysbench.opt.tables do
      local text = sql:gsub("%$", number)
      prepared[number], parameters = statements.prepare(connection, text, types, parameters)
   end
   local function execute()
      prepared[sysbench.rand.uniform(1, #prepared)]:execute()
   end
   return execute, parameters
end

-- The index is forced because on a small table the optimizer would rather scan.
function statements.select_by(columns, key)
   local index = key == "id" and "PRIMARY" or "k_$"
   return string.format("SELECT %s FROM sbtest$ FORCE INDEX (%s) WHERE %s", columns, index, key)
end

return statements
