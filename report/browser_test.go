package report_test

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"os/exec"
	"regexp"
	"strings"
	"testing"
	"time"
)

// A sight is what testdata/probe.html saw of a page.
type sight struct {
	Headline, Text       string
	Marks                []float64
	Lanes, Faults, Paths int
	Overflow, Fetched    []string
	Ran                  bool
}

func TestBrowser(t *testing.T) {
	browser := findChromium(t)
	hostile := `"></title></svg></pre><script>window.ran=true</script><img src="/stolen" onerror="window.ran=true">` + strings.Repeat("W", 120)
	// Without its security policy, the page has only its escaping to rely on.
	page := regexp.MustCompile(`<meta http-equiv[^>]*>`).ReplaceAllString(pageOf(t, fullReport(hostile)), "")
	mux := http.NewServeMux()
	mux.Handle("/", http.FileServer(http.Dir("testdata")))
	mux.HandleFunc("/page", func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, page) })
	mux.HandleFunc("/careless", func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, "<h1>", hostile) })
	server := httptest.NewServer(mux)
	defer server.Close()

	seen := look(t, browser, server.URL+"/probe.html")
	got, careless := seen[0], seen[1]
	if !careless.Ran || len(careless.Fetched) == 0 || len(careless.Overflow) == 0 {
		t.Errorf("the probe missed a flaw in a page that does not escape or wrap: %+v", careless)
	}
	if got.Headline != "1 invariant violated" || !strings.Contains(got.Text, "it has 11 pods "+hostile) {
		t.Errorf("the verdict or the message does not show:\n%s", got.Text)
	}
	if len(got.Marks) != 12 || got.Lanes != 4 || got.Faults != 1 || got.Paths != 2 {
		t.Errorf("it draws %d events, %d lanes, %d faults and %d paths, want 12, 4, 1 and 2", len(got.Marks), got.Lanes, got.Faults, got.Paths)
	}
	for i := 1; i < len(got.Marks); i++ {
		if got.Marks[i]-got.Marks[i-1] < 10 {
			t.Errorf("event %d is not clearly after the one before: %v", i+1, got.Marks)
		}
	}
	if len(got.Overflow) > 0 {
		t.Errorf("these are wider than a phone: %q", got.Overflow)
	}
	if got.Ran || len(got.Fetched) > 0 {
		t.Errorf("a script ran: %v; it fetched %q", got.Ran, got.Fetched)
	}
}

func findChromium(t *testing.T) string {
	t.Helper()
	for _, name := range []string{"chromium", "google-chrome", "chromium-browser"} {
		if path, err := exec.LookPath(name); err == nil {
			return path
		}
	}
	const hint = "Chromium is not on the PATH: install it, or run .ci/browser"
	if os.Getenv("SHAKEDOWN_REQUIRE_BROWSER") == "1" {
		t.Fatal(hint)
	}
	t.Skip(hint)
	return ""
}

func look(t *testing.T, browser, address string) (seen [2]sight) {
	t.Helper()
	ctx, cancel := context.WithTimeout(t.Context(), 2*time.Minute)
	defer cancel()
	args := []string{
		"--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-background-networking",
		"--disable-component-update", "--disable-sync", "--disable-dev-shm-usage", "--no-proxy-server",
		"--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1", "--user-data-dir=" + t.TempDir(), "--dump-dom",
	}
	if os.Geteuid() == 0 {
		args = append(args, "--no-sandbox") // or it refuses to start
	}
	var stderr bytes.Buffer
	cmd := exec.CommandContext(ctx, browser, append(args, address)...)
	cmd.Stderr, cmd.WaitDelay = &stderr, 10*time.Second
	out, err := cmd.Output()
	match := regexp.MustCompile(`SEEN:(\S+):END`).FindSubmatch(out)
	if err != nil || match == nil {
		t.Fatalf("%s: %v\n%s\n%s", browser, err, out, &stderr)
	}
	text, err := url.PathUnescape(string(match[1]))
	if err == nil {
		err = json.Unmarshal([]byte(text), &seen)
	}
	if err != nil {
		t.Fatal(err)
	}
	return seen
}
