package main

var backoffBugs []bug
