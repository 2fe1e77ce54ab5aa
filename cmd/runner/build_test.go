package main

import (
	"runtime"
	"runtime/debug"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/shakedown/shakedown/report"
)

func TestABuildDescribesAReport(t *testing.T) {
	var got report.Report
	started := time.Date(2026, 3, 4, 5, 6, 7, 0, time.UTC)
	buildOf(&debug.BuildInfo{
		Main:     debug.Module{Path: "example.com/m", Version: "v1.2.0+dirty"},
		Settings: []debug.BuildSetting{{Key: "vcs.revision", Value: "0a1b"}, {Key: "vcs.modified", Value: "true"}},
		Deps: []*debug.Module{
			{Path: "example.com/plain", Version: "v1.0.0"},
			{Path: "example.com/held", Version: "v1.5.0", Replace: &debug.Module{Path: "example.com/held", Version: "v1.1.0"}},
		},
	}).describe(&got, started)
	want := report.Report{Commit: "0a1b", Dirty: true, GoVersion: runtime.Version(), Started: started, Modules: []report.Module{
		{Path: "example.com/m", Version: "v1.2.0+dirty"},
		{Path: "example.com/plain", Version: "v1.0.0"},
		{Path: "example.com/held", Version: "v1.1.0"},
	}}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("-want +got:\n%s", diff)
	}
}
