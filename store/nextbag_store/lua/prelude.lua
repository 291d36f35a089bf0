-- Opens every session script. KEYS[1] is the session's key prefix and ARGV[1] a JSON request.
-- Redis does not roll a script back, so each one makes all its checks before its first write.

local request = cjson.decode(ARGV[1])

local function key(name)
  return KEYS[1] .. name
end

local function refuse(cause, detail)
  return cjson.encode({ refused = cause, detail = detail })
end

if redis.call('EXISTS', key('info')) == 0 then
  return refuse('deleted')
end

local clock = redis.call('TIME')
local now = clock[1] * 1000 + math.floor(clock[2] / 1000)

local function version()
  return redis.call('LLEN', key('log'))
end

-- An event's id is its position in the log, from 1. Only a restored event brings its own time.
local function append(event)
  event.id = version() + 1
  event.at = event.at or request.at or now
  redis.call('RPUSH', key('log'), cjson.encode(event))
  return event
end

local function event_at(id)
  local stored = id >= 1 and redis.call('LINDEX', key('log'), id - 1)
  return stored and cjson.decode(stored)
end

local function read_settings()
  return cjson.decode(redis.call('HGET', key('info'), 'settings'))
end

local function count(name)
  return tonumber(redis.call('HGET', key('counts'), name)) or 0
end

-- An id's entry is its bag's number, or a large upload's name and a position there. That counts once it is in.
local function number_in(entry)
  if not entry or tonumber(entry) then
    return tonumber(entry)
  end
  local upload, position = string.match(entry, '^(.*):(%d+)$')
  local first = redis.call('HGET', key('uploads'), upload)
  return first and first + position or nil
end

local function number_of(bag_id)
  return number_in(redis.call('HGET', key('bag-numbers'), bag_id))
end

-- The answers to a bag that have not been undone, oldest first.
local function standing_answers(bag)
  return cjson.decode(redis.call('HGET', key('standing'), bag) or '[]')
end

-- The set of the open bags that the annotator has voted on or skipped.
local function seen_key(annotator)
  return key('seen:' .. redis.sha1hex(annotator))
end

local function state_of(bag)
  return redis.call('HGET', key('states'), bag) or 'open'
end

local function lease_name(bag, annotator)
  return bag .. ':' .. annotator
end

local function instance_name(bag, instance)
  return bag .. ':' .. instance
end

local function is_dismissed(bag, instance)
  return instance and redis.call('SISMEMBER', key('dismissed'), instance_name(bag, instance)) == 1
end

local function end_lease(name)
  redis.call('ZREM', key('leases'), name)
  redis.call('HDEL', key('leased-queries'), name)
end
