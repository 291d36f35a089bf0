-- Lets go of request.blobs, which no bag's media was in when they had changed request.media_changes times.

if count('media_changes') == request.media_changes and count('deleted') == request.deleted then
  let_go_of_files(request.blobs)
end
return '{}'
