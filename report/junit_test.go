package report_test

import (
	"encoding/xml"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

func TestJUnitPassesOnlyWhatHeld(t *testing.T) {
	const hostile = "]]></failure><a b=\"&\">\x00\x1b[0m\xff\ufffe"
	var doc struct {
		Tests    int `xml:"tests,attr"`
		Failures int `xml:"failures,attr"`
		Errors   int `xml:"errors,attr"`
		Skipped  int `xml:"skipped,attr"`
		Cases    []struct {
			Name     string `xml:"name,attr"`
			Children []struct {
				XMLName xml.Name
				Message string `xml:"message,attr"`
			} `xml:",any"`
		} `xml:"testsuite>testcase"`
	}
	if err := xml.Unmarshal([]byte(forms(t, fullReport(hostile))["junit.xml"]), &doc); err != nil {
		t.Fatal(err)
	}
	var got []string
	for _, c := range doc.Cases {
		first := c.Children[0]
		state, _, _ := strings.Cut(first.Message, ":")
		got = append(got, first.XMLName.Local+" "+state)
	}
	want := []string{
		"skipped partial", "skipped no-longer-exercised",
		"failure violated", "skipped waived", "skipped inconclusive", "skipped not-exercised", "system-out ",
		"error could not be run",
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Fatalf("outcomes (-want +got):\n%s", diff)
	}
	if got, want := [4]int{doc.Tests, doc.Failures, doc.Errors, doc.Skipped}, [4]int{8, 1, 1, 5}; got != want {
		t.Errorf("tests, failures, errors and skipped are %v, want %v", got, want)
	}
	if got, want := doc.Cases[2].Name, `service.0]]></failure><a b="&">\x00\x1b[0m`+"\ufffd\ufffd"; got != want {
		t.Errorf("the name reads %q, want %q", got, want)
	}
}
