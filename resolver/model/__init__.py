"""Values that every layer shares. Nothing here touches the disk or the clock."""
