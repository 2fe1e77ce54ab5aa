package main

import (
	"maps"
	"os"
)

// The edits that let a program's main run in a bubble, as a process of its own. They do
// nothing for a goroutine that belongs to no such process.
var processEdits = map[string]map[string][]edit{
	"os": {
		"proc.go": {first("Exit(", "batonExit(code);")},
		"stat.go": {first("Stat(", "name = batonPath(name);")},
		"file.go": {
			first("(f *File) Write(", "if batonPrints(f, b) { return len(b), nil };"),
			first("OpenFile(", "name = batonPath(name);"),
		},
		"env.go": {
			first("Getenv(", "if value, set := batonGetenv(key); set { return value };"),
			first("LookupEnv(", "if value, set := batonGetenv(key); set { return value, true };"),
		},
	},
	"os/signal": {
		"signal.go": {first("Notify(", "if batonNotify(c, sig) { return };")},
	},
	"net/http": {
		"roundtrip.go": {first("(t *Transport) RoundTrip(", "if other := batonRoute(t, req); other != nil { return other.RoundTrip(req) };")},
		"server.go":    {within("(sh serverHandler) ServeHTTP(", "handler.ServeHTTP(rw, req)", "batonWrap(handler).ServeHTTP(rw, req)")},
	},
}

func init() {
	if os.Getenv("GOOS") == "linux" { // where a program may watch its certificates with inotify
		added["os"] = append(added["os"], "inotify.go")
		processEdits["os"]["file.go"] = append(processEdits["os"]["file.go"], first("NewFile(", "if f := batonWatcher(fd, name); f != nil { return f };"))
	}
	maps.Copy(edits, processEdits)
}
