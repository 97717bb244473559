<?xml version="1.0"?>
<station name="North pier">
  <level unit="m">4.61</level>
</station>
