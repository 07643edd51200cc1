#!/bin/sh
request=$(cat)
echo "thinking about ${#request} characters" >&2
echo '{"value": "Over to you, billing.", "summary": "Wrote it.", "status": "done"}'
