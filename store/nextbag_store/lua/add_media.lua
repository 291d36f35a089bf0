-- Points bags at their media. request.media maps a bag's number to the place of its file.

if not all_kept(request.blobs) then
  return refuse('unpinned')
end
hold(request.blobs)
for bag, place in pairs(request.media) do
  redis.call('HSET', key('media'), bag, place)
end
return '{}'
