"""The metrics themselves: functions of boxes, with no idea where those came from."""
