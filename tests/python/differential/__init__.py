"""Random programs, evaluated by Tenuis and by an oracle whose cost follows the stored entries."""
