-- Which worker has claimed the session KEYS[1], or '' for none.
-- Returns nothing if the request KEYS[2] was already made in the last ARGV[1] milliseconds.

if redis.call('SET', KEYS[2], 1, 'NX', 'PX', ARGV[1]) then
  return redis.call('GET', KEYS[1]) or ''
end
