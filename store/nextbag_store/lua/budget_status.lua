-- How many bags wait for another annotator, and whether answers, leases aside, have filled the label budget.

take_stock()
for bag in pairs(lessees) do
  places_left = places_left + (has_place_when_unleased(bag) and 0 or 1)
end
return cjson.encode({
  is_full = places_left < 1,
  voted = redis.call('ZCARD', key('voted')),
  half_answered = redis.call('SCARD', key('half-answered')),
})
