package search

// ScheduledSelf returns the path of this test binary as workers run it.
func ScheduledSelf() string { return scheduledPlayer().path }
