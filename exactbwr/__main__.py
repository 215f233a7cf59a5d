from exactbwr.cli import main

main()
