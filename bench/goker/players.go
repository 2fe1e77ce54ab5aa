package main

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/shakedown/shakedown/internal/sched"
	"github.com/shakedown/shakedown/internal/sched/build"
)

const playerPackage = "github.com/shakedown/shakedown/bench/goker/player"

func goCommand(ctx context.Context, args ...string) (string, error) {
	var stderr bytes.Buffer
	cmd := exec.CommandContext(ctx, "go", args...)
	cmd.Stderr = &stderr
	out, err := cmd.Output()
	if err != nil {
		return "", fmt.Errorf("go %s: %w\n%s", args[0], err, &stderr)
	}
	return strings.TrimSpace(string(out)), nil
}

// A player is the path of the program in the folder player, built with the kernels.
type player string

// buildPlayer builds one in dir. An overlay adds the kernels, so they are never in the module.
func buildPlayer(ctx context.Context, dir string, kernels []kernel, scheduled bool) (player, error) {
	home, err := goCommand(ctx, "list", "-f={{.Dir}}", playerPackage)
	if err != nil {
		return "", err
	}
	added := map[string]string{}
	for _, k := range kernels {
		file := filepath.Join(dir, k.file)
		if err := os.WriteFile(file, k.source, 0o666); err != nil {
			return "", err
		}
		added[filepath.Join(home, k.file)] = file
	}
	data, err := json.Marshal(map[string]any{"Replace": added})
	if err != nil {
		return "", err
	}
	overlay := filepath.Join(dir, "overlay.json")
	if err := os.WriteFile(overlay, data, 0o666); err != nil {
		return "", err
	}
	program, flag := filepath.Join(dir, "stock"), "-toolexec="
	if scheduled {
		program = filepath.Join(dir, "scheduled")
		if flag, err = build.Flag(ctx, home); err != nil {
			return "", err
		}
	}
	_, err = goCommand(ctx, "build", flag, "-buildvcs=false", "-overlay="+overlay, "-o="+program, playerPackage)
	return player(program), err
}

// A search is the runs of one kernel, up to the first that shows its bug.
type search struct {
	// first counts from 1, and is 0 if no run did.
	first int
	// as is what that run broke, and others counts the earlier ones that went wrong otherwise.
	as     string
	others map[string]int
}

// search plays k at most so many times, in as many processes as that takes.
func (p player) search(ctx context.Context, k kernel, seed, runs int) (search, error) {
	s := search{others: map[string]int{}}
	for done := 0; done < runs; {
		args := []string{"-kernel", k.name, "-seed", strconv.Itoa(seed), "-from", strconv.Itoa(done), "-to", strconv.Itoa(runs)}
		var stderr bytes.Buffer
		cmd := exec.CommandContext(ctx, string(p), append(args, k.leaks...)...)
		cmd.Env, cmd.Stderr = append(cmd.Environ(), sched.PlayerEnv+"=1"), &stderr
		out, err := cmd.Output()
		for line := range strings.Lines(string(out)) {
			done++
			switch verdict, as, _ := strings.Cut(strings.TrimSpace(line), " "); verdict {
			case "shown":
				s.first, s.as = done, as
				return s, nil
			case "other":
				s.others[as]++
			}
		}
		if err != nil {
			// Only the stock runtime lets a kernel end its process.
			if !bytes.Contains(stderr.Bytes(), []byte(k.file)) {
				return s, fmt.Errorf("%s: %w\n%s", k.name, err, &stderr)
			}
			done++
			s.others["crash"]++
		}
	}
	return s, nil
}
