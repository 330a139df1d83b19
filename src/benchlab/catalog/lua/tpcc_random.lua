-- The random values of TPC-C 5.11, for the load and for the run. Numbers in comments are its clauses.
-- They come from math.random, which each thread can seed for itself.

local bit, ffi = require("bit"), require("ffi")

local random = {DISTRICTS = 10, CUSTOMERS = 3000, ITEMS = 100000}

-- NURand's constants are the same for all threads. Those for names must be 65 to 119 apart,
-- but not 96 or 112 (2.1.6.1).
local C_NAME_IN_LOAD, C_NAME_IN_RUN, C_CUSTOMER, C_ITEM = 57, 140, 713, 5021
local SYLLABLES = {[0] = "BAR", "OUGHT", "ABLE", "PRI", "PRES", "ESE", "ANTI", "CALLY", "ATION", "EING"}
local DIGITS, LETTERS = "0123456789", "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz"
local ALPHANUMERIC = DIGITS .. LETTERS

local function nurand(a, low, high, c)
   return (bit.bor(math.random(0, a), math.random(low, high)) + c) % (high - low + 1) + low
end

function random.percent(chance)
   return math.random(100) <= chance
end

function random.customer()
   return nurand(1023, 1, random.CUSTOMERS, C_CUSTOMER)
end

function random.item()
   return nurand(8191, 1, random.ITEMS, C_ITEM)
end

-- One syllable for each digit of a number from 0 to 999 (4.3.2.3).
function random.name_of(number)
   return SYLLABLES[math.floor(number / 100)] .. SYLLABLES[math.floor(number / 10) % 10] .. SYLLABLES[number % 10]
end

function random.name_in_load()
   return random.name_of(nurand(255, 0, 999, C_NAME_IN_LOAD))
end

function random.name_in_run()
   return random.name_of(nurand(255, 0, 999, C_NAME_IN_RUN))
end

local buffer = ffi.new("char[500]")

local function characters(alphabet, length)
   for i = 0, length - 1 do
      buffer[i] = alphabet:byte(math.random(#alphabet))
   end
   return ffi.string(buffer, length)
end

function random.text(shortest, longest)
   return characters(ALPHANUMERIC, math.random(shortest, longest))
end

function random.letters(length)
   return characters(LETTERS, length)
end

function random.digits(length)
   return characters(DIGITS, length)
end

function random.shuffle(list)
   for i = #list, 2, -1 do
      local other = math.random(i)
      list[i], list[other] = list[other], list[i]
   end
   return list
end

return random
