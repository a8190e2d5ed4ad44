// Tells every linked plot's marker what the pointer is on. It follows a plot's own `pairAt`.
// Arguments: markers.

const pair = cb_obj.event_name == "mouseleave" ? null : pairAt(cb_obj.x, cb_obj.y)
for (const marker of markers) marker.execute(cb_obj, {pair})
