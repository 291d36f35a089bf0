-- Points bags at their media. request.media maps a bag's number to the place of its file.

if not all_pinned(request.blobs) then
  return refuse('unpinned')
end
for bag in pairs(request.media) do
  if state_of(bag) == 'deleted' then
    return refuse('deleted_bag')
  end
end
keep_files(request.blobs)
redis.call('HINCRBY', key('counts'), 'media_changes', 1)
for bag, place in pairs(request.media) do
  redis.call('HSET', key('media'), bag, place)
end
return '{}'
