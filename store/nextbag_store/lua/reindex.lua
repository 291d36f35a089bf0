-- Enters request.bags in what leasing looks up.

for _, bag in ipairs(request.bags) do
  index(bag, state_of(bag), standing_answers(bag))
end
return '{}'
