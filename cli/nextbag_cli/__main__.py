from nextbag_cli.main import main

main(prog_name="nextbag")
