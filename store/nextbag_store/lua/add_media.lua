-- Points bags at their media. request.media maps a bag's number to the place of its file.

hold(request.blobs)
for bag, place in pairs(request.media) do
  redis.call('HSET', key('media'), bag, place)
end
return '{}'
