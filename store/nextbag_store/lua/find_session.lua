-- The internal id and the settings of the session whose public id is ARGV[1].

local uid = redis.call('HGET', 'nextbag:sessions', ARGV[1])
return uid and { uid, redis.call('HGET', 'nextbag:session:' .. uid .. ':info', 'settings') }
