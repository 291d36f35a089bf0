-- Makes the session a lasting holder of files, which keeps them from collection.

local function hold(digests)
  for _, digest in pairs(digests) do
    redis.call('SADD', key('blobs'), digest)
    redis.call('ZADD', 'nextbag:holders:' .. digest, '+inf', KEYS[1])
  end
end
