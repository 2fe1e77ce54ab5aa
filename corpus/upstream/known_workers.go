package main

var workerBugs []bug
