"""Would these segments have told who went on to spend?"""
