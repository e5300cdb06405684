"""What an expression may be, where source names a field, and where Values flow."""
