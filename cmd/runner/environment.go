package main

import (
	"errors"
	"os"
	"slices"
	"strings"

	"github.com/shakedown/shakedown/internal/settings"
	"github.com/shakedown/shakedown/internal/worker"
)

// keptSettings are the variables of ours that can neither narrow a search nor redirect it.
var keptSettings = []string{settings.Commit, settings.InProcess, countEnv, "SHAKEDOWN_REQUIRE_CLUSTER"}

// dropStraySettings unsets our other variables, so that only the command line says what
// this process and its children search. It goes by the prefix, since the tests may be
// built with a release that has more variables than this one.
func dropStraySettings() error {
	if worker.IsChild() { // package worker read this variable at start-up, so it is too late to unset it
		return errors.New("SHAKEDOWN_WORKER is set, which is only for the processes that a search starts; unset it")
	}
	var err error
	for _, entry := range os.Environ() {
		name, _, _ := strings.Cut(entry, "=")
		// Windows takes a name in any case.
		if upper := strings.ToUpper(name); strings.HasPrefix(upper, "SHAKEDOWN_") && !slices.Contains(keptSettings, upper) {
			err = errors.Join(err, os.Unsetenv(name))
		}
	}
	return err
}
