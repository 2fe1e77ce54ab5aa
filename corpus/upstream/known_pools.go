package main

var poolBugs []bug
