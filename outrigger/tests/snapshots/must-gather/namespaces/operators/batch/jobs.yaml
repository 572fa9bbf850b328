apiVersion: batch/v1
items: []
kind: JobList
