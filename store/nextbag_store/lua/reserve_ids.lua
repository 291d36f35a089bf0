-- Enters request.bag_ids for request.upload, from its position request.start on. Nobody sees them yet.

local PATIENCE_MS = 30 * 1000 -- with an upload that falls silent

local under_way = under_way_key(request.upload)
if request.start > 0 and redis.call('EXISTS', under_way) == 0 then
  return refuse('unpinned')
end
local clash = clash_among(request.bag_ids)
if clash then
  redis.call('DEL', under_way)
  return refuse(clash)
end
redis.call('SET', under_way, 1, 'PX', PATIENCE_MS)
enter(request.bag_ids, request.upload .. ':', request.start)
return '{}'
