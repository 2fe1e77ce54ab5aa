package settings

import (
	"strings"
	"testing"
	"time"
)

func setOnly(t *testing.T, env map[string]string) {
	for _, name := range []string{Seed, Budget, InProcess, Out, List, Target, Replay} {
		t.Setenv(name, env[name])
	}
}

func TestRead(t *testing.T) {
	for want, env := range map[Values]map[string]string{
		{Seed: DefaultSeed}: nil,
		{Seed: 0}:           {Seed: "0", List: "0"},
		{Seed: -7, Budget: 90 * time.Second, InProcess: true, List: true, Out: "o", Target: "t", Replay: "r"}: {
			Seed: "-7", Budget: "1m30s", InProcess: "true", List: "1", Out: "o", Target: "t", Replay: "r",
		},
	} {
		setOnly(t, env)
		if got, err := Read(); err != nil || got != want {
			t.Errorf("with %v: got %+v, %v, want %+v", env, got, err, want)
		}
	}
}

func TestReadRefuses(t *testing.T) {
	for _, bad := range [][2]string{
		{Seed, "one"}, {Seed, "9223372036854775808"}, {Budget, "30"}, {Budget, "0s"}, {Budget, "-1s"}, {InProcess, "please"}, {List, "2"},
	} {
		setOnly(t, map[string]string{bad[0]: bad[1]})
		if _, err := Read(); err == nil || !strings.Contains(err.Error(), bad[0]) || !strings.Contains(err.Error(), bad[1]) {
			t.Errorf("%s=%s: got %v, want an error that names both", bad[0], bad[1], err)
		}
	}
}
