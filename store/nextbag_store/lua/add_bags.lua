-- Registers request.segment and records the labels that came with it.
-- Its ids are request.bag_ids, or those that were reserved for request.upload.

local segment, bag_ids, first = request.segment, request.bag_ids, count('bags')

local features = tonumber(redis.call('HGET', key('info'), 'features'))
local is_sparse = redis.call('HEXISTS', key('info'), 'sparse') == 1
if segment and features and (features ~= segment.features or is_sparse ~= (segment.sparse or false)) then
  return refuse('other_features')
elseif segment and not all_pinned(segment.blobs) then
  return refuse('unpinned')
end
if request.upload and redis.call('DEL', under_way_key(request.upload)) == 0 then
  return refuse('unpinned')
end
local clash = clash_among(bag_ids)
if clash then
  return refuse(clash)
end
for _, answer in ipairs(request.labels) do
  answer.bag = answer.bag or first + answer.position
  if state_of(answer.bag) == 'deleted' then
    return refuse('deleted_bag', answer.bag_id)
  end
  answer.position, answer.ref = nil, 'upload:' .. answer.bag
  if contradicts_its_ref(answer) then
    return refuse('other_label', answer.bag_id)
  end
end

if segment then
  enter(bag_ids, '', first)
  if request.upload then
    redis.call('HSET', key('uploads'), request.upload, first)
  end
  for _, position in ipairs(segment.deleted or {}) do
    redis.call('HSET', key('states'), first + position, 'deleted')
    redis.call('HINCRBY', key('counts'), 'deleted', 1)
    redis.call('HDEL', key('bag-numbers'), '')
  end
  if segment.sparse then
    redis.call('HSET', key('info'), 'sparse', 1)
  end
  segment.first = first
  redis.call('ZADD', key('segments'), first, cjson.encode(segment))
  redis.call('HSET', key('info'), 'features', segment.features)
  redis.call('HINCRBY', key('counts'), 'bags', segment.bags)
  redis.call('HINCRBY', key('counts'), 'instances', segment.instances)
  keep_files(segment.blobs)
  append({ kind = 'bags', segment = segment })
end

-- A file that is imported again must not overrule what annotators have said since.
local labeled = 0
for _, answer in ipairs(request.labels) do
  local is_untouched = state_of(answer.bag) == 'open' and not has_action(standing_answers(answer.bag), 'label')
  if is_untouched and not answer_with_ref(answer.ref) then
    record(answer)
    labeled = labeled + 1
  end
end
return cjson.encode({ labeled = labeled, version = version() })
