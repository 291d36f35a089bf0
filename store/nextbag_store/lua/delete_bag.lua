-- Erases the bag request.bag, whose id is request.bag_id, and puts files without it in the place of those with it.
-- The caller has read the log up to request.version, and found the bag in request.events.

local bag, segment = request.bag, request.segment
local event = event_at(request.segment_event)
if state_of(bag) == 'deleted' then
  return refuse('unknown_bag')
elseif count('deleted') ~= request.deleted or count('media_changes') ~= request.media_changes then
  return refuse('changed_meanwhile')
elseif not all_pinned(request.new_files) then
  return refuse('unpinned')
end

-- An event keeps its place, since ids are positions.
local erased = {}
for id = request.version + 1, version() do
  request.events[#request.events + 1] = event_at(id).bag == bag and id or nil
end
for _, id in ipairs(request.events) do
  local about_bag = event_at(id)
  if about_bag.kind == 'answer' then
    redis.call('ZREM', key('history'), history_entries(about_bag))
    redis.call('SREM', key('undone'), id)
    erased[tostring(id)] = true
  end
  redis.call('LSET', key('log'), id - 1, cjson.encode({ id = id, at = about_bag.at, kind = 'erased' }))
end
local refs = next(erased) and redis.call('HGETALL', key('refs')) or {}
for i = 1, #refs, 2 do
  if erased[refs[i + 1]] then
    redis.call('HDEL', key('refs'), refs[i])
  end
end
set_standing(bag, {}, 'deleted')
live_leases()
redis.call('HDEL', key('bag-numbers'), request.bag_id)
redis.call('HDEL', key('media'), bag)
for other, place in pairs(request.media) do
  redis.call('HSET', key('media'), other, place)
end

redis.call('HINCRBY', key('counts'), 'instances', segment.instances - event.segment.instances)
event.segment = segment
redis.call('LSET', key('log'), event.id - 1, cjson.encode(event))
redis.call('ZREMRANGEBYSCORE', key('segments'), segment.first, segment.first)
redis.call('ZADD', key('segments'), segment.first, cjson.encode(segment))
-- Two uploads can share a file, so one that has come meanwhile may still need an old one.
let_go_of_files(request.old_files)
for id = request.version + 1, version() do
  keep_files((event_at(id).segment or {}).blobs or {})
end
keep_files(request.new_files)

redis.call('HSET', key('counts'), 'last_deletion', append({ kind = 'delete', bag = bag }).id)
redis.call('INCR', 'nextbag:erasures')
return cjson.encode({ version = version() })
