-- Enters the ids of new bags.

local STEP = 1000 -- arguments for one command, well inside Lua's stack

local function under_way_key(upload)
  return key('upload:' .. upload)
end

-- The ids that an upload left behind when it broke off are free for anyone. Every deleted bag's id is empty.
local function clash_among(bag_ids)
  for start = 1, #bag_ids, STEP do
    local ids = { unpack(bag_ids, start, math.min(start + STEP - 1, #bag_ids)) }
    for position, entry in ipairs(redis.call('HMGET', key('bag-numbers'), unpack(ids))) do
      if entry and ids[position] ~= '' then
        local upload = string.match(entry, '^(.*):')
        if number_in(entry) then
          return 'already_there'
        elseif upload ~= request.upload and redis.call('EXISTS', under_way_key(upload)) == 1 then
          return 'being_added'
        end
      end
    end
  end
end

local function enter(bag_ids, prefix, first)
  for start = 1, #bag_ids, STEP do
    local ids_and_entries = {}
    for position = start, math.min(start + STEP - 1, #bag_ids) do
      ids_and_entries[2 * (position - start) + 1] = bag_ids[position]
      ids_and_entries[2 * (position - start) + 2] = string.format('%s%d', prefix, first + position - 1)
    end
    redis.call('HSET', key('bag-numbers'), unpack(ids_and_entries))
  end
end
