package runtime

type batonSystem interface {
	// Exit does not return.
	Exit(status int)
	// Print is offered what is written to the standard output and error.
	Print([]byte) (taken bool)
	// Getenv returns a variable, if the host sets it.
	Getenv(key string) (value string, set bool)
	// Path returns the file to open in place of this one.
	Path(name string) string
}

func batonExit(status int) {
	if host, ok := batonHost().(batonSystem); ok {
		host.Exit(status)
	}
}

func batonPrints(f *File, p []byte) bool {
	host, ok := batonHost().(batonSystem)
	if !ok || f != Stdout && f != Stderr {
		return false
	}
	return host.Print(append([]byte(nil), p...)) // a copy, or every caller's buffer would escape
}

func batonGetenv(key string) (string, bool) {
	if host, ok := batonHost().(batonSystem); ok {
		return host.Getenv(key)
	}
	return "", false
}

func batonPath(name string) string {
	if host, ok := batonHost().(batonSystem); ok {
		return host.Path(name)
	}
	return name
}
