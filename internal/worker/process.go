package worker

import (
	"bufio"
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"os/exec"
	"slices"
	"strings"
	"time"

	"github.com/shakedown/shakedown/internal/play"
	"github.com/shakedown/shakedown/internal/sched"
	"github.com/shakedown/shakedown/internal/settings"
	"github.com/shakedown/shakedown/internal/sim"
	"github.com/shakedown/shakedown/internal/text/gotest"
)

const (
	// exitGrace is how long a worker gets for the test's clean-ups.
	exitGrace = 5 * time.Second
	// restartCost is the estimated CPU time of starting a worker anew.
	restartCost = 10 * time.Millisecond
)

// A Process is the search's end of the child process that plays scenarios. It starts
// one whenever there is none.
type Process struct {
	program string
	call    Call
	plan    *play.Plan

	cmd            *exec.Cmd
	in             io.WriteCloser
	out            *bufio.Reader
	stdout, stderr *tail
	progress       progress
}

// NewProcess returns a worker that runs the program up to the call.
func NewProcess(p Program, c Call, plan *play.Plan) *Process {
	return &Process{program: p.Path, call: c, plan: plan}
}

// Stop ends the process. The rest of the test is skipped there, so how it exits says nothing.
func (p *Process) Stop() { _ = p.stop() }

// Do has the request answered, in a fresh process if an earlier scenario is in the way.
func (p *Process) Do(req Request) Response {
	resp := p.ask(req)
	if out := resp.Outcome; out == nil || out.Stall == nil || !out.Stall.Tainted {
		return resp
	}
	if req.Scenario != nil {
		return p.ask(req)
	}
	resp.Outcome, resp.Next = nil, resp.Next-1
	return resp
}

func (p *Process) ask(req Request) Response {
	if p.cmd == nil {
		if err := p.start(); killed(err) {
			return Response{Next: req.Batch.From + 1, Outcome: &play.Outcome{Stall: killedStall(err)}}
		} else if err != nil {
			return Response{Error: fmt.Sprintf("starting a worker: %v\n"+
				"A worker runs the test again up to this call, so the test must get there the same way each time. "+
				"%s=1 searches without one.", err, settings.InProcess)}
		}
	}
	var resp Response
	p.stdout = &tail{}
	if json.NewEncoder(p.in).Encode(req) == nil && read(p, &resp) {
		if out := resp.Outcome; out != nil && out.Finding(play.TestEnded) != nil {
			out.Finding(play.TestEnded).Stacks = logged(p.stdout.String())
		}
		if resp.Replace {
			resp.Tally.Work += restartCost
			_ = p.stop()
		}
		return resp
	}
	number := p.progress.number()
	exit := p.stop()
	message, stacks := crash(p.stderr.String(), exit)
	last := max(req.Batch.From, number)
	out := &play.Outcome{Work: restartCost}
	if req.Scenario != nil {
		given, _ := req.Scenario.Decode(&p.plan.Spec) // the worker would have said
		out.Schedule = req.Retries.Schedule(given.Schedule, last)
	}
	switch site := sim.Site(stacks); {
	case killed(exit):
		out.Stall = killedStall(exit)
	case strings.Contains(message, "synctest"):
		// The stock runtime ties a package-level channel or timer to the first bubble that
		// uses it, and ends the process in the second. That is no fault of the target.
		out.Stall = &sim.Stall{Lost: 5 * restartCost, Why: "the stock runtime cannot share what is used at " + site + " between scenarios (" + message + ")"}
	default:
		out.Findings = []play.Finding{{Invariant: p.plan.NoCrash.Name, Message: message, Stacks: stacks, Step: -1}}
	}
	out.Findings = append(p.foundIn(last), out.Findings...)
	return Response{Next: last + 1, Outcome: out}
}

// foundIn returns what the scenario with this number had broken when the worker died.
func (p *Process) foundIn(number int64) (findings []play.Finding) {
	for line := range strings.Lines(p.stdout.String()) {
		var f play.Finding
		var in int64
		if _, err := fmt.Sscanf(line, earlyFormat, &in, &f.Invariant, &f.Message, &f.At, &f.Step); err == nil && in == number {
			findings = append(findings, f)
		}
	}
	return findings
}

// killed reports whether a process was ended by a signal that Go does not send itself.
func killed(err error) bool {
	exit, ok := errors.AsType[*exec.ExitError](err)
	return ok && !exit.Exited() && slices.Contains([]string{"killed", "terminated", "interrupt", "hangup"}, strings.TrimPrefix(exit.String(), "signal: "))
}

func killedStall(err error) *sim.Stall {
	why, _, _ := strings.Cut(err.Error(), "\n")
	return &sim.Stall{Lost: 20 * restartCost, Why: "the worker was ended from outside, perhaps for want of memory (" + why + ")"}
}

func (p *Process) start() error {
	p.progress = newProgress()
	cmd := exec.Command(p.program, workerArgs(p.call.Test, inputsFlag(p.progress.inputs()))...)
	cmd.Dir = StartDir
	// A data race ends the worker, and so is shrunk like any other crash.
	cmd.Env = append(cmd.Environ(), workerEnv+"=1", sched.PlayerEnv+"=1", "GOTRACEBACK=single",
		"GORACE="+os.Getenv("GORACE")+" halt_on_error=1 atexit_sleep_ms=0 log_path=stderr")
	cmd.WaitDelay = time.Second
	p.stdout, p.stderr = &tail{}, &tail{}
	cmd.Stderr = p.stderr
	in, inErr := cmd.StdinPipe()
	out, outErr := cmd.StdoutPipe()
	err := errors.Join(inErr, outErr)
	if err == nil {
		err = cmd.Start()
	}
	if err != nil {
		p.progress.remove()
		return err
	}
	p.cmd, p.in, p.out = cmd, in, bufio.NewReader(out)
	for arrived := (Call{}); read(p, &arrived); {
		if arrived == p.call {
			return json.NewEncoder(p.in).Encode(greeting{Progress: p.progress.path})
		}
		if json.NewEncoder(p.in).Encode(greeting{Result: recall(arrived)}) != nil {
			break
		}
	}
	exit := cmp.Or(p.stop(), errors.New("exit status 0"))
	return fmt.Errorf("it ended before it came to this call (%w):\n%s%s", exit, p.stdout, p.stderr)
}

// read returns the worker's next message, or false if it has ended.
func read[T Call | Response](p *Process, into *T) bool {
	for {
		line, err := p.out.ReadBytes('\n')
		if err != nil {
			return false
		}
		if message, ours := bytes.CutPrefix(line, []byte(marker)); ours {
			return json.Unmarshal(message, into) == nil
		}
		_, _ = p.stdout.Write(line)
	}
}

// stop ends the process, if there is one, and returns how it exited.
func (p *Process) stop() error {
	cmd := p.cmd
	if cmd == nil {
		return nil
	}
	p.cmd = nil
	_ = p.in.Close()
	kill := time.AfterFunc(exitGrace, func() { _ = cmd.Process.Kill() })
	defer kill.Stop()
	_, _ = io.Copy(p.stdout, p.out)
	err := cmd.Wait()
	readInputs(p.progress.inputs())
	p.progress.remove()
	return err
}

// workerArgs returns this process's own arguments, so that the test's flags and
// coverage carry over, with the testing package told to run one test once.
func workerArgs(test, inputs string) []string {
	overrides := []string{"-test.run=" + gotest.Only(test), "-test.count=1", "-test.timeout=0", "-test.v=true", inputs, "-test.paniconexit0=false", "-test.fuzzworker=false"}
	for _, name := range strings.Fields("skip bench fuzz cpu coverprofile cpuprofile memprofile blockprofile mutexprofile trace") {
		overrides = append(overrides, "-test."+name+"=")
	}
	args := slices.Clone(os.Args[1:])
	end := max(0, len(args)-flag.NArg())
	if end > 0 && args[end-1] == "--" {
		end--
	}
	return slices.Insert(args, end, overrides...)
}
