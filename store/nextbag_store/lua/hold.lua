-- Makes the session a lasting holder of files, which keeps them from collection.

-- A caller that gave up waiting has dropped its pins, and its request may still arrive after that.
local function all_kept(digests)
  for _, digest in pairs(digests) do
    if redis.call('EXISTS', 'nextbag:holders:' .. digest) == 0 then
      return false
    end
  end
  return true
end

local function hold(digests)
  for _, digest in pairs(digests) do
    redis.call('SADD', key('blobs'), digest)
    redis.call('ZADD', 'nextbag:holders:' .. digest, '+inf', KEYS[1])
  end
end
