-- The files that a session keeps from collection.

-- A caller that gave up waiting has dropped its pins, and its request may still arrive after that.
local function all_pinned(digests)
  for _, digest in pairs(digests) do
    if redis.call('EXISTS', 'nextbag:holders:' .. digest) == 0 then
      return false
    end
  end
  return true
end

local function keep_files(digests)
  for _, digest in pairs(digests) do
    redis.call('SADD', key('blobs'), digest)
    redis.call('ZADD', 'nextbag:holders:' .. digest, '+inf', KEYS[1])
  end
end

local function let_go_of_files(digests)
  for _, digest in pairs(digests) do
    redis.call('SREM', key('blobs'), digest)
    redis.call('ZREM', 'nextbag:holders:' .. digest, KEYS[1])
    redis.call('SADD', 'nextbag:loose-blobs', digest)
  end
end
