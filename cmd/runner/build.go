package main

import (
	"cmp"
	"runtime"
	"runtime/debug"
	"time"

	"github.com/shakedown/shakedown/cmd/runner/internal/drive"
	"github.com/shakedown/shakedown/report"
)

// A build is what Go recorded of this command. It describes a run that, unlike a
// check, compiles nothing of its own.
type build struct {
	// version comes from the tag or the commit, and marks a dirty tree.
	version string
	commit  string
	dirty   bool
	modules []report.Module
}

func thisBuild() build {
	if info, ok := debug.ReadBuildInfo(); ok {
		return buildOf(info)
	}
	return buildOf(&debug.BuildInfo{})
}

func buildOf(info *debug.BuildInfo) build {
	b := build{version: cmp.Or(info.Main.Version, "(devel)")}
	for _, s := range info.Settings {
		switch s.Key {
		case "vcs.revision":
			b.commit = s.Value
		case "vcs.modified":
			b.dirty = s.Value == "true"
		}
	}
	// A command installed by its version has no commit, so it is listed among the modules.
	if info.Main.Path != "" {
		b.modules = []report.Module{{Path: info.Main.Path, Version: b.version}}
	}
	for _, m := range info.Deps {
		b.modules = append(b.modules, report.Module{Path: m.Path, Version: drive.VersionBuilt(*m)})
	}
	return b
}

// describe notes in r what made it, and when the run began.
func (b build) describe(r *report.Report, started time.Time) {
	r.Commit, r.Dirty, r.Modules = b.commit, b.dirty, b.modules
	r.GoVersion, r.Started = runtime.Version(), started.UTC().Truncate(time.Second)
}
