"""The recurrent video re-id network of McLaughlin, Martinez del Rincon and Miller."""
