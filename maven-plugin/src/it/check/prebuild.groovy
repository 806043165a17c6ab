new File(basedir, '.gitignore').text = 'target/\nbuild.log*\n'
def script = 'git init -q . && git add . && git -c user.name=t -c user.email=t@example.invalid commit -qm one'
assert ['sh', '-c', script].execute(null, basedir).waitFor() == 0
